use super::*;
use crate::domain::Version;

const TEXTS: [&str; 9] =
    ["=1+1", "+49", "@home", "00123", "4.1E+12", " padded ", "'=quoted", "#N/A", "a,\"b\"; é"];

fn sheet() -> Sheet {
    let row = |text: &str| SheetRow {
        id: text.parse().unwrap(),
        name: text.into(),
        price: Some(5.into()),
        currency: None,
        in_stock: false,
        published: false,
    };
    Sheet {
        category_id: "sale".parse().unwrap(),
        category_name: "-50%".into(),
        version: Version(7),
        head: crate::domain::Hash([0xab; 32]),
        rows: TEXTS.map(row).into(),
    }
}

#[test]
fn an_export_reads_back_with_its_text_order_and_version_but_no_prices_or_stock() {
    for format in [ExportFormat::Csv, ExportFormat::Xlsx] {
        let file = catalog(sheet().write(format).unwrap());
        assert_eq!(products(&file), TEXTS.map(|text| format!("{text}|{text}|")));
        assert_eq!(categories(&file), [format!("-50%: {}", TEXTS.join(" "))]);
        let category = &file.categories[0];
        assert_eq!(category.version_check.as_deref(), Some("vababababab"));
        assert_eq!(
            (&category.id, category.version, category.has_positions()),
            (&"sale".parse().ok(), Some(Version(7)), true)
        );
    }
}

#[test]
fn a_csv_export_has_no_formulas() {
    let text = String::from_utf8(sheet().write(ExportFormat::Csv).unwrap()).unwrap();
    assert!(text.contains("\n1,'=1+1,'=1+1,5,,no,no,'-50%,sale,7,n"), "{text}");
}

#[test]
fn a_row_typed_into_an_export_joins_its_category() {
    let file = catalog(
        "position,id,category,category_id,category_version\n1,new,,,\n2,a,Mugs,cups,7\n1.5,b,mugs,,",
    );
    assert_eq!(categories(&file), ["Mugs: new b a"]);
}
