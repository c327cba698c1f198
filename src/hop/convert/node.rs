//! A condition on its way to XML, and its writing in the layout of Hop's editor.

use crate::hop::variables::escape_constant;
use crate::hop::vocabulary::{Function, HopType, Word};
use crate::hop::xml::escaped;
use crate::syntax::HopOperator;
use crate::value::recurse;

#[derive(Clone, PartialEq)]
pub(super) enum XmlCondition {
    /// Hop's function TRUE, which is negated for false.
    Constant(bool),
    LeafCondition {
        negated: bool,
        left: String,
        function: Function,
        right: Option<Right>,
    },
    /// A group in which one operator joins all the children, so Hop's lack of precedence does not
    /// matter.
    Group(HopOperator, Vec<XmlCondition>),
}

#[derive(Clone, PartialEq)]
pub(super) enum Right {
    Field(String),
    Constant(HopType, String),
}

impl XmlCondition {
    pub(super) fn leaf(
        left: &str,
        function: Function,
        right: impl Into<Option<Right>>,
    ) -> XmlCondition {
        XmlCondition::LeafCondition {
            negated: false,
            left: left.to_owned(),
            function,
            right: right.into(),
        }
    }

    pub(super) fn all(nodes: impl IntoIterator<Item = XmlCondition>) -> XmlCondition {
        XmlCondition::joined(true, nodes)
    }

    /// Joins `nodes` with AND if `is_all`, and otherwise with OR.
    pub(super) fn joined(
        is_all: bool,
        nodes: impl IntoIterator<Item = XmlCondition>,
    ) -> XmlCondition {
        let operator = if is_all { HopOperator::And } else { HopOperator::Or };
        let mut children = Vec::new();
        for node in nodes {
            match node {
                XmlCondition::Constant(truth) if truth == is_all => {}
                XmlCondition::Constant(_) => return node,
                XmlCondition::Group(inner, nodes) if inner == operator => children.extend(nodes),
                _ => children.push(node),
            }
        }
        children.dedup();
        match children.len() {
            0 | 1 => children.pop().unwrap_or(XmlCondition::Constant(is_all)),
            _ => XmlCondition::Group(operator, children),
        }
    }

    pub(super) fn negated_if(self, negate: bool) -> XmlCondition {
        match self {
            _ if !negate => self,
            XmlCondition::Constant(truth) => XmlCondition::Constant(!truth),
            XmlCondition::LeafCondition { negated, left, function, right } => {
                XmlCondition::LeafCondition { negated: !negated, left, function, right }
            }
            XmlCondition::Group(operator, children) => {
                let children = children.into_iter().map(|child| recurse(|| child.negated_if(true)));
                XmlCondition::joined(operator == HopOperator::Or, children)
            }
        }
    }

    pub(super) fn to_xml(&self) -> String {
        let mut writer = XmlWriter { xml: String::new(), depth: 0 };
        writer.condition(self, "-");
        writer.xml.trim_end().to_owned()
    }
}

struct XmlWriter {
    xml: String,
    depth: usize,
}

impl XmlWriter {
    fn condition(&mut self, node: &XmlCondition, operator: &str) {
        let negated = matches!(
            node,
            XmlCondition::Constant(false) | XmlCondition::LeafCondition { negated: true, .. }
        );
        self.parent("condition", |writer| {
            writer.element("negated", if negated { "Y" } else { "N" });
            writer.element("operator", operator);
            match node {
                XmlCondition::Constant(_) => writer.element("function", Function::True.name()),
                XmlCondition::LeafCondition { left, function, right, .. } => {
                    writer.element("leftvalue", left);
                    writer.element("function", function.name());
                    match right {
                        Some(Right::Field(name)) => writer.element("rightvalue", name),
                        Some(Right::Constant(ty, text)) => writer.constant(*ty, text),
                        None => {}
                    }
                }
                XmlCondition::Group(joint, children) => {
                    return writer.parent("conditions", |writer| {
                        for (at, child) in children.iter().enumerate() {
                            recurse(|| {
                                writer.condition(child, if at == 0 { "-" } else { joint.name() })
                            });
                        }
                    });
                }
            }
            writer.element("conditions", "");
        });
    }

    fn constant(&mut self, ty: HopType, text: &str) {
        self.parent("value", |writer| {
            writer.element("name", "constant");
            writer.element("type", ty.name());
            writer.element("text", &escape_constant(text));
            writer.element("length", "-1");
            writer.element("precision", if ty == HopType::Integer { "0" } else { "-1" });
            writer.element("isnull", "N");
            writer.element("mask", ty.default_mask());
        });
    }

    fn parent(&mut self, name: &str, children: impl FnOnce(&mut XmlWriter)) {
        self.line(&format!("<{name}>"));
        self.depth += 1;
        children(self);
        self.depth -= 1;
        self.line(&format!("</{name}>"));
    }

    fn element(&mut self, name: &str, text: &str) {
        let text = escaped(text);
        self.line(&if text.is_empty() {
            format!("<{name}/>")
        } else {
            format!("<{name}>{text}</{name}>")
        });
    }

    fn line(&mut self, line: &str) {
        self.xml.extend(std::iter::repeat_n("  ", self.depth).chain([line, "\n"]));
    }
}
