use super::*;
use crate::{domain::Time, files::read};

const HEADER: &str = "Name,Email,Financial Status,Currency,Subtotal,Shipping,Taxes,Total,Discount Amount,Created at,\
                      Lineitem quantity,Lineitem name,Lineitem price,Cancelled at,Refunded Amount,Id,Lineitem discount";
const AT: &str = "2026-05-01 09:00:00 +0200";

fn try_read(file: &str) -> Read {
    let now = "2026-06-15T12:00:00Z".parse::<Time>().unwrap().with_timezone(&Tz::Europe__Berlin);
    let options = ReadOptions::default();
    assert!(matches!(read(file.as_bytes(), &options, now), Err(ImportError::Orders)), "{file}");
    read_orders(file.as_bytes(), &options, now)
}

/// Each line's time, name, units and revenue, and all notes.
fn sales(file: &str) -> (Vec<String>, String) {
    let (OrderFile { items, orders, .. }, summary) =
        try_read(file).unwrap_or_else(|it| panic!("{it}"));
    let mut lines = Vec::new();
    for (order, line) in
        orders.iter().flat_map(|order| order.lines.iter().map(move |it| (order, it)))
    {
        let name = items[line.item].name.as_ref().or(items[line.item].sku.as_ref()).unwrap();
        let [units, revenue] =
            line.amounts.map(|it| it.map_or("-".into(), |it| it.normalize().to_string()));
        let void = if order.is_void { " void" } else { "" };
        lines.push(format!(
            "{} {name} {units} {revenue}{void}",
            line.returned.unwrap_or(order.at).time().format("%m-%d %R")
        ));
    }
    (lines, summary.notes.join("\n"))
}

/// An order of two mugs at 30 and a jug at 40, with these cells from its status to its discount.
fn revenue(head: &str, refunded: &str, more_rows: &str) -> Vec<String> {
    let file = format!(
        "{HEADER}\n#1,a@example.com,{head},{AT},2,Mug,30.00,,{refunded},5001,0\n#1,,,,,,,,,{AT},1,Jug,40.00,,,,0\n{more_rows}"
    );
    sales(&file).0.iter().map(|line| line.splitn(5, ' ').last().unwrap().into()).collect()
}

#[test]
fn what_belongs_to_an_order_is_shared_among_its_lines() {
    let tip = format!("#1,,,,,,,,,{AT},1,Tip,7.00,,,,0");
    for (head, refunded, more_rows, expected) in [
        ("paid,EUR,100.00,5.00,0,105.00,0", "0", "", ["60", "40"]),
        ("pending,EUR,90.00,5.00,0,95.00,10.00", "0", "", ["54", "36"]),
        // The discount was on the shipping.
        ("paid,EUR,100.00,0.00,0,100.00,5.00", "0", "", ["60", "40"]),
        ("paid,USD,100.00,5.00,8.00,113.00,0", "0", "", ["60", "40"]),
        ("paid,EUR,100.00,5.00,21.00,105.00,0", "0", "", ["48", "32"]),
        ("partially_refunded,USD,100.00,5.00,10.00,115.00,0", "55.00", "", ["30", "20"]),
        ("paid,EUR,90.00,0,0,97.00,10.00", "0", &tip, ["54", "36"]),
        ("paid,EUR,97.00,0,0,97.00,10.00", "0", &tip, ["54", "36"]),
        ("refunded,EUR,100.00,0,0,100.00,0", "100.00", "", ["0 void", "0 void"]),
        ("voided,EUR,100.00,0,0,100.00,0", "0", "", ["60 void", "40 void"]),
    ] {
        assert_eq!(revenue(head, refunded, more_rows), expected, "{head}");
    }
}

#[test]
fn a_file_that_was_saved_again_reads_the_same_and_says_what_was_assumed() {
    let rows = "#2;;;;;;;;;13/05/2026 10:00;1;Jug;40,5;;;;0\n\
                #1;;pending;EUR;1299;0;0;1299;0;01/05/2026 09:00;1;Sofa;1.299;;0;5E+12;0\n\
                #2;;paid;EUR;70,5;0;0;70,5;0;13/05/2026 10:00;1;Mug;30;;0;5E+12;0";
    let (lines, notes) = sales(&format!("Orders of May\n\n{}\n{rows}", HEADER.replace(',', ";")));
    assert_eq!(
        lines,
        ["05-01 07:00 Sofa 1 1299", "05-13 08:00 Jug 1 40.5", "05-13 08:00 Mug 1 30"]
    );
    assert!(
        notes.contains("taken to be in Europe/Berlin: 2.") && notes.contains("pending payment"),
        "{notes}"
    );
}

#[test]
fn joined_exports_and_other_currencies() {
    let order = |name, currency, day| {
        format!(
            "#{name},,paid,{currency},30,0,0,30,0,2026-05-0{day} 09:00:00 +0000,1,Mug,30,,0,,0\n"
        )
    };
    let [one, two, three] = [order(1, "EUR", 1), order(2, "EUR", 2), order(3, "SEK", 3)];
    let (lines, notes) = sales(&format!("{HEADER}\n{one}{two}{HEADER}\n{one}{three}"));
    assert_eq!(lines, ["05-01 09:00 Mug 1 30", "05-02 09:00 Mug 1 30", "05-03 09:00 Mug 1 30"]);
    assert!(notes.contains("twice"), "{notes}");
}

#[test]
fn a_sheet_has_returns_and_may_have_only_dates() {
    let (lines, notes) = sales(
        "Date,Product,Quantity,Revenue\n2026-05-01,Mug,2,€60.00\n2026-05-02,Mug,-1,-30\n,,1,30",
    );
    assert_eq!(lines, ["05-01 10:00 Mug 2 60", "05-02 10:00 Mug -1 -30"]);
    assert!(notes.contains("count at noon") && notes.contains("name no product: 1."), "{notes}");
    assert_eq!(sales("day,sku,units sold\n2026-05-01,M-1,2").0, ["05-01 10:00 M-1 2 -"]);
}

#[test]
fn faults_name_their_line_and_cure() {
    for (row, cause) in [
        ("01/05/2026,a,1,5", "--date-order"),
        ("2031-01-01,a,1,5", "in the future"),
        (",a,1,5", "has no date"),
        ("2026-05-01,a,two,5", "\"two\" is not a number"),
        ("2026-05-01,a,,5", "no quantity"),
        ("2026-05-01,a,1,1e20", "more than any sale"),
        ("2026-05-01,a,1,5,50", "more cells than the header"),
    ] {
        let error =
            try_read(&format!("date,sku,quantity,revenue\n{row}")).err().expect(row).to_string();
        assert!(error.contains("line 2") && error.contains(cause), "{error}");
    }
    assert!(matches!(try_read("date,sku,quantity,revenue\n"), Err(ImportError::NoSales)));
    assert!(matches!(
        try_read("Order ID,Order Date,Name\n1,2026-05-01,Ann"),
        Err(ImportError::Orders)
    ));
}
