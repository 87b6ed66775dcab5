use super::address::Address;

#[test]
fn fuzz_addresses() {
    let seeds = ["me:SECRET@localhost:5432,[::1]/db?sslmode=disable&options=-c%20x", "me:SECRET@/db?host=/run&port=1"];
    crate::fuzz::text(&seeds, |rest| {
        // Loading the system's certificates would be most of the time.
        let url = format!("postgres://{rest}&sslmode=disable");
        if let Err(error) = Address::parse(&url) {
            let is_in_password =
                rest.starts_with("me:SECRET") && rest.matches("SECRET").count() == 1 && rest.contains('@');
            assert!(!is_in_password || !format!("{error:#}").contains("SECRET"), "{error:#}");
        }
    });
}
