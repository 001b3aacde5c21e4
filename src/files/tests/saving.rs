//! The ways in which people and spreadsheets save one and the same sheet.

use rust_xlsxwriter::Format;

use super::*;

const CLEAN: &str = "SKU,Name,Category,Price\n00123,Crème brûlée dish,Cuisine à table,12.50\nB-2,Poêle,Cuisine à table,1299\n";

#[track_caller]
fn assert_reads_as_clean(file: impl AsRef<[u8]>) {
    let file = catalog(file);
    assert_eq!(products(&file), ["00123|Crème brûlée dish|12.5", "B-2|Poêle|1299"]);
    assert_eq!(categories(&file), ["Cuisine à table: 00123 B-2"]);
}

#[test]
fn separators_and_line_ends() {
    assert_reads_as_clean(CLEAN);
    assert_reads_as_clean(CLEAN.replace(',', "\t"));
    assert_reads_as_clean(CLEAN.replace(',', ", "));
    assert_reads_as_clean(CLEAN.replace(',', ";").replace('.', ","));
    assert_reads_as_clean(format!("sep=;\n{}", CLEAN.replace(',', ";")));
    assert_reads_as_clean(CLEAN.replace('\n', "\r\n"));
    assert_reads_as_clean(CLEAN.replace('\n', "\r"));
}

#[test]
fn titles_empty_rows_and_untidy_headers() {
    assert_reads_as_clean(format!("Spring range,,,\n,,,\n{CLEAN},,,\n\n"));
    assert_reads_as_clean(format!("Product,all\n{CLEAN}"));
    assert_reads_as_clean(CLEAN.replace('\n', "\n\n"));
    assert_reads_as_clean(CLEAN.replace("SKU,Name", " sku , NAME "));
    assert_reads_as_clean(CLEAN.repeat(2));
    assert_reads_as_clean(CLEAN.replacen('à', "a\u{300}", 2).replacen("a\u{300}", "à", 1));
}

#[test]
fn encodings() {
    assert_reads_as_clean(format!("\u{feff}{CLEAN}"));
    assert_reads_as_clean(encoding_rs::WINDOWS_1252.encode(CLEAN).0);
    assert_reads_as_clean(
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    let korean = encoding_rs::EUC_KR
        .encode("SKU,Name,Price\n1,똠얌꿍 냄비,\"12,000원\"\n2,주방용 가위,9000\n")
        .0;
    assert_eq!(products(&catalog(korean)), ["1|똠얌꿍 냄비|12000 KRW", "2|주방용 가위|9000"]);
}

#[test]
fn other_separators_inside_cells_do_not_mislead() {
    let html = "\"<p style=\"\"a: 0; b: 0; c: 0\"\">x|y|z\t</p>\"";
    let file = catalog(format!("id,name,text\na,Mug,{html}\nb,Cup,{html}"));
    assert_eq!(products(&file), ["a|Mug|", "b|Cup|"]);
    assert_eq!(rejection("Nr;Preis, netto;Art\n1;4,50;a\n2;3;b").headers().len(), 3);
}

#[test]
fn one_column_has_no_separator() {
    assert_eq!(products(&catalog("Product ID\nA 1/2\nB 3/4\n")), ["A 1/2||", "B 3/4||"]);
}

#[test]
fn other_prices_settle_an_ambiguous_one() {
    assert_eq!(products(&catalog("id;price\na;1.299\nb;4,50")), ["a||1299", "b||4.5"]);
    assert_eq!(products(&catalog("id;price\na;1.299\nb;4.50")), ["a||1.299", "b||4.5"]);
    assert!(refusal("id;price\na;1.299\nb;4").contains("--decimal-mark"));
}

#[test]
fn a_workbook_keeps_numbers_as_its_cells_show_them() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write(0, 0, "Notes for the spring range").unwrap();
    let sheet = workbook.add_worksheet();
    sheet.write_row(1, 1, ["SKU", "Price"]).unwrap();
    sheet.write_row(2, 1, [4_006_381_333_931.0, 1.299]).unwrap();
    sheet.write_with_format(3, 1, 123, &Format::new().set_num_format("00000")).unwrap();
    sheet.write(3, 2, 0.1 + 0.2).unwrap();
    let file = catalog(workbook.save_to_buffer().unwrap());
    assert_eq!(products(&file), ["4006381333931||1.299", "00123||0.3"]);
    assert_eq!(file.reading.sheet.as_deref(), Some("Sheet2"));
}
