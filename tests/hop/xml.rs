//! Builds conditions for the tests.

pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('\r', "&#xd;")
}

/// `right` is XML.
pub fn test(left: &str, function: &str, right: &str) -> String {
    let (left, function) = (escaped(left), escaped(function));
    format!(
        "<condition><leftvalue>{left}</leftvalue><function>{function}</function>{right}</condition>"
    )
}

pub fn leaf(left: &str, function: &str, ty: &str, text: &str) -> String {
    test(left, function, &format!("<value><type>{ty}</type><text>{}</text></value>", escaped(text)))
}

pub fn fields(left: &str, function: &str, right: &str) -> String {
    test(left, function, &format!("<rightvalue>{}</rightvalue>", escaped(right)))
}

pub fn masked(condition: &str, mask: &str) -> String {
    condition.replace("</value>", &format!("<mask>{mask}</mask></value>"))
}

/// `condition` must not be negated already.
pub fn not(condition: &str) -> String {
    condition.replacen('>', "><negated>Y</negated>", 1)
}

pub fn group<'a>(children: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let joined = |(operator, child): (&str, String)| {
        child.replacen('>', &format!("><operator>{operator}</operator>"), 1)
    };
    format!(
        "<condition><conditions>{}</conditions></condition>",
        children.into_iter().map(joined).collect::<String>()
    )
}
