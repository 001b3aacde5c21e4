use std::io::{Cursor, Write};

use super::*;

fn problems(file: impl AsRef<[u8]>) -> FileErrors {
    match rejection(file) {
        ImportError::Invalid { problems, .. } => problems,
        other => panic!("expected problems, got {other:?}"),
    }
}

#[test]
fn errors_come_together_with_line_and_column() {
    let text = "SKU,Name,Notes,Price,Stock\na,Mug,\"two\nlines\",cheap,1\n\n,Pan,,3,1\n4.00638E+12,Pot,,3,lots\nd,Cup, small,,3,1\na,Jug,,,\n";
    for line_end in ["\n", "\r\n", "\r"] {
        let found = problems(text.replace('\n', line_end)).listed;
        let places: Vec<_> =
            found.iter().map(|problem| (problem.line, problem.column.as_deref())).collect();
        let expected = [
            (2, Some("Price")),
            (5, Some("SKU")),
            (6, Some("Stock")),
            (6, Some("SKU")),
            (7, None),
            (8, Some("Name")),
        ];
        assert_eq!(places, expected);
    }
}

#[test]
fn only_the_first_errors_are_listed() {
    let found = problems(format!("id,price\n{}", "a,free\n".repeat(250)));
    assert_eq!((found.listed.len(), found.total), (100, 250));
}

#[test]
fn each_fault_is_named() {
    for (text, cause) in [
        ("id,category,position\na,C,1\nb,C,2\nc,C,1", "line 2 and line 4 both claim position 1"),
        ("id,category,position\na,C,1\na,C,2", "line 2 gives \"a\" another position"),
        ("id,category,position\na,,1", "a position but no category"),
        ("id,position\na,1", "--category"),
        ("id,name\na,\"Big pan\nb,Pot\n", "not closed"),
        ("id,name\na,#N/A", "spreadsheet error"),
        ("id,name\na,Mug\0", "NUL"),
        ("id,price,Price\na,1,2", "Columns 2 and 3"),
        ("id,name\n", "no products"),
        ("", "no products"),
        ("SKU,parent SKU,stock\nk-s,k,9", "Add a row for each product"),
        ("SKU,Name,Price\na,Mug,5\n,Total,5", "delete the row"),
        ("Type,SKU,Visibility in catalog,Regular price\nsimple,a,foo,5", "search or hidden"),
        ("PK\x03\x04 cut short", "xlsx"),
        ("handleId,fieldType,name\na,,Card", "neither a product"),
        ("Product ID [Non Editable],Title\np1,Soap\n,Oil", "no id"),
        ("%PDF-1.7", "a PDF document"),
        ("id,status\na,later", "replace it with yes or no"),
        ("id,external id\na,1\nb,1", "line 2 gives \"a\" the same value"),
        ("<!DOCTYPE html><html><p>Sign in</p></html>", "not a product feed"),
        ("<rss><item><id>a</id></item>\n<item><id>b", "line 2: it is cut short"),
        ("<!DOCTYPE r [<!ENTITY a \"b\">]><rss><item><id>&a;</id></item></rss>", "entities"),
        (&format!("<rss>{}", "<a>".repeat(100)), "nested"),
        (&format!("<rss><item><id>{}</id></item></rss>", "a".repeat(5 << 20)), "longer than 4 MiB"),
        (&format!("Handle,Variant Price\n{}", "a,1\n".repeat(2_049)), "more than 2048 variants"),
        ("\0\0binary", "neither an xlsx workbook"),
    ] {
        assert!(refusal(text).contains(cause), "{text:?} gave {}", refusal(text));
    }
    assert!(refusal(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").contains("a picture"));
}

#[test]
fn a_column_option_must_name_a_field_and_a_header() {
    assert!("colour=Farbe".parse::<Column>().unwrap_err().contains("the fields are id, name"));
    let rejection = read(b"id,name\na,Mug", &with_columns(&["price=Preis"]), now()).unwrap_err();
    assert_eq!(
        rejection.to_string(),
        "No column is headed \"Preis\". The file's headers are: id | name."
    );
}

#[test]
fn ids_that_a_workbook_has_damaged_are_refused() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let date = rust_xlsxwriter::Format::new().set_num_format("d-mmm");
    let sheet = workbook.add_worksheet().write(0, 0, "id").unwrap();
    sheet
        .write(1, 0, 1.234_567_890_123_45e17)
        .unwrap()
        .write_with_format(2, 0, 45_000, &date)
        .unwrap();
    let found = problems(workbook.save_to_buffer().unwrap()).listed;
    assert!(found[0].cause.contains("shortened") && found[1].cause.contains("date"), "{found:?}");
}

#[test]
fn a_small_workbook_that_unpacks_to_a_huge_one_is_refused() {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(&vec![b' '; 17 << 20]).unwrap();
    let bytes = archive.finish().unwrap().into_inner();
    assert!(refusal(bytes).contains("unpacks to more than 16 MiB"));
}
