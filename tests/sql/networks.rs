//! `ip_in`, in each of the forms that it compiles to.

use rowshunt::Builder;
use serde_json::json;

use super::answer;

const NETWORKS: [&str; 7] = [
    "10.0.0.0/8",
    "10.1.0.0/16",
    "192.168.1.77/24",
    "255.255.255.255",
    "::ffff:172.16.0.0/108",
    "2001:db8::/32",
    "fe80::10/124",
];

#[test]
fn written_listed_and_computed_networks_hold_the_same_addresses() {
    let filler = (0..5000).map(|at| format!("100.{}.{}.0/25", at / 250, at % 250));
    let builder = (Builder::default().list("FEW", NETWORKS))
        .list("MANY", filler.chain(NETWORKS.map(String::from)));
    let written = format!("'{}'", NETWORKS.join("', '"));
    for (address, expected) in [
        (json!("10.0.0.0"), "true"),
        (json!(" 10.255.255.255 "), "true"),
        (json!("9.255.255.255"), "false"),
        (json!("11.0.0.0"), "false"),
        (json!("100.3.7.128"), "false"),
        (json!("192.168.1.1"), "true"),
        (json!("255.255.255.255"), "true"),
        (json!("0.0.0.0"), "false"),
        (json!("172.31.0.1"), "true"),
        (json!("::FFFF:10.1.2.3"), "true"),
        (json!("::a00:1"), "false"),
        (json!("2001:db8:ffff::1"), "true"),
        (json!("2001:db9::"), "false"),
        (json!("fe80::1f%eth0"), "true"),
        (json!("fe80::20"), "false"),
        (json!(null), "NULL"),
        (json!("010.0.0.1"), "failed: the text is not an IP address [INVALID_IP_ADDRESS]"),
        (json!("10.0.0.0/8"), "failed: the text is not an IP address [INVALID_IP_ADDRESS]"),
    ] {
        let row = json!({"ip": address, "nets": NETWORKS});
        for networks in [&written, "${FEW}", "${MANY}", "nets"] {
            let actual = answer(&builder, &format!("ip_in(ip, {networks})"), &row);
            assert_eq!(actual, expected, "{address} in {networks}");
        }
    }
}

#[test]
fn a_network_that_is_none_is_refused() {
    let (builder, row) = (Builder::default().list("L", ["::1", "10.0.0.0/33"]), json!({}));
    assert!(
        answer(&builder, "ip_in(ip, ${L})", &row).starts_with("refused: item 2 of the list `L`")
    );
    assert!(
        answer(&builder, "ip_in(ip, '10.0.0')", &row).starts_with("refused: '10.0.0' is neither")
    );
}

#[test]
fn streams_share_one_parsed_address_which_the_index_uses() {
    let streams = (0..50).map(|at| (format!("s{at}"), format!("ip_in(ip, '10.{at}.0.0/16')")));
    let router = Builder::default().streams(streams).build().unwrap();
    assert!(router.bytecode().to_string().contains(": 50 of 50 streams"));
    assert_eq!(router.vm().route(&["10.7.1.1".into()]).matched().collect::<Vec<_>>(), [7]);
}
