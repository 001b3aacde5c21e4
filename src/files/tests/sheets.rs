use super::*;

#[test]
fn a_plain_sheet_orders_by_position_and_speaks_only_of_its_columns() {
    let text = "SKU,Category,Position,Price\na,Mugs,,\nb,Mugs,3,4\nc,ＭＵＧＳ,2.5,5\nb,Mugs & Cups,1,4\nc,Mugs Cups,1,";
    assert_eq!(categories(&catalog(text)), ["Mugs: c b a", "Mugs & Cups: b", "Mugs Cups: c"]);
    let (delta, reading) = delta(text, &ReadOptions::default());
    let first = &delta.products[0].edit;
    assert_eq!(
        (first.price, &first.name, &first.image_url, first.in_stock, first.variants.is_none()),
        (Some(None), &None, &None, None, true)
    );
    assert!(reading.notes.is_empty(), "{:?}", reading.notes);
}

#[test]
fn any_other_file_reads_with_column_options() {
    let text = "Artikel;Bezeichnung;Gruppen;Preis;Status\n007;Tasse;Küche|Neu;4,50;B-Ware\n008;Topf;Küche;1.299,00;neu";
    assert_eq!(rejection(text).headers(), ["Artikel", "Bezeichnung", "Gruppen", "Preis", "Status"]);

    let mut options = with_columns(&[
        "id=artikel",
        "name=Bezeichnung",
        "category=Gruppen",
        "price=Preis",
        "published=",
    ]);
    options.category_separator = Some("|".into());
    let file = catalog_with(text, &options);
    assert_eq!(products(&file), ["007|Tasse|4.5", "008|Topf|1299"]);
    assert_eq!(categories(&file), ["Küche: 007 008", "Neu: 007"]);
    for note in ["Columns not read: \"Status\"", "what is published", "stock is left as it is"] {
        assert_notes(&file, note);
    }
}

#[test]
fn rows_are_variants_only_if_the_user_says_so() {
    let text = "id,name,sku,Größe,price,stock,category\nt,Tee,T-S,S,8,0,A\n,,T-M,M,9,2,\nt,Tee,T-S,S,8,0,B\nc,Cap,C,,5,1,A";
    assert!(refusal(text).contains("no id"));
    let options = ReadOptions { variants: true, ..with_columns(&["option=Größe"]) };
    let file = catalog_with(text, &options);
    assert_eq!(products(&file), ["t|Tee|9", "c|Cap|5"]);
    assert_eq!(variants(&file, 0), ["T-S|Größe=S|8|sold out", "T-M|Größe=M|9"]);
    assert_eq!(categories(&file), ["A: t c", "B: t"]);
}

#[test]
fn headers_that_a_platform_has_too_do_not_make_a_sheet_its_export() {
    for text in
        ["id,type,name,regular price\nK1,Knife,Chef,5", "id,name,handle,price\nK1,Chef,Wood,5"]
    {
        assert_eq!(products(&catalog(text)), ["K1|Chef|5"], "{text}");
    }
}

#[test]
fn a_parent_sku_makes_a_row_a_variant() {
    let file = catalog("sku,parent sku,name,size,price\nT-S,T,,S,8\nT,T,Tee,,\nT-M,T,,M,7");
    assert_eq!(products(&file), ["T|Tee|7"]);
    assert_eq!(variants(&file, 0).len(), 2);
}

#[test]
fn a_launch_date_that_could_be_two_is_left_out_until_settled() {
    let text = "id,launch date\na,1/3/2026";
    let file = catalog(text);
    assert_eq!(file.products[0].launched_at, Time::UNIX_EPOCH);
    assert_notes(&file, "--date-order");
    let options = ReadOptions { date_order: Some(DateOrder::Day), ..ReadOptions::default() };
    assert_eq!(
        catalog_with(text, &options).products[0].launched_at.to_rfc3339()[..10],
        *"2026-03-01"
    );
}

#[test]
fn a_date_that_cannot_be_read_is_left_out_with_an_example() {
    for text in [
        "id,launch date\na,5 Dec 2026",
        "id,launch date\na,46023",
        "id,price,sale price,special price to\na,5,4,soon",
    ] {
        let notes = catalog(text).reading.notes.concat();
        assert!(notes.contains("like 2026-12-05") && !notes.contains("--date-order"), "{notes}");
    }
}

#[test]
fn a_note_beside_a_row_does_not_make_it_the_header() {
    let rows =
        "Frühjahr\nArtikel,Bezeichnung,Gruppe,Preis\nK1,Kanne,Küche,29\nK2,Topf,Küche,49,Stock";
    assert_eq!(
        rejection(workbook(&[("Liste", rows)])).headers(),
        ["Artikel", "Bezeichnung", "Gruppe", "Preis"]
    );
}

#[test]
fn any_column_can_fill_an_attribute_and_an_empty_cell_removes_it() {
    let options = with_columns(&["attributes.margin=Margin %", "attributes.season=Saison"]);
    let (Delta { products, .. }, reading) =
        delta("id,Margin %,Saison\na,41.5,Winter\nb,,Summer\nc,7", &options);
    assert_eq!(
        serde_json::json!(Vec::from_iter(
            products.iter().map(|it| std::collections::BTreeMap::from_iter(it.attributes.clone()))
        )),
        serde_json::json!([
            {"margin": "41.5", "season": "Winter"}, {"margin": null, "season": "Summer"}, {"margin": "7"},
        ])
    );
    assert_eq!(reading.columns["attributes.margin"], "Margin %");
    assert!("attributes.=Saison".parse::<Column>().is_err());
}

#[test]
fn stock_may_be_a_phrase() {
    for yes in [
        "sofort lieferbar",
        "\"Sofort verfügbar, Lieferzeit 1-3 Tage\"",
        "10+",
        ">5",
        "https://schema.org/InStock",
    ] {
        assert_eq!(products(&catalog(format!("id,stock\na,{yes}"))), ["a||"], "{yes}");
    }
    for no in ["nicht mehr lieferbar", "Derzeit nicht verfügbar", "Temporarily out of stock"] {
        assert_eq!(products(&catalog(format!("id,stock\na,{no}"))), ["a|||sold out"], "{no}");
    }
    for unclear in
        ["bald lieferbar", "lieferbar ab Mai", "available soon", "nicht sofort lieferbar"]
    {
        assert!(refusal(format!("id,stock\na,{unclear}")).contains("--column stock="), "{unclear}");
    }
}

#[test]
fn a_whole_number_loses_the_decimal_that_a_program_gave_it() {
    let file = catalog(
        "sku,parent sku,name,size\n70.0,,Tee,\n71.0,70.0,,S\n72.0,70,,M\n07.0,,Cap,\n'8.0,,Hat,\n8.5,,Bag,",
    );
    assert_eq!(products(&file), ["70|Tee|", "07.0|Cap|", "8.0|Hat|", "8.5|Bag|"]);
    assert_eq!(variants(&file, 0), ["71|size=S|", "72|size=M|"]);
}

#[test]
fn a_byte_order_mark_is_no_part_of_a_header() {
    let rows = "\u{feff}ID,Name\na,Mug\n";
    for file in [
        format!("Title\n{rows}{rows}").into_bytes(),
        workbook(&[("One", rows)]),
        "\u{feff}ï»¿\"ID\",Name\na,Mug".into(),
    ] {
        let file = catalog(file);
        assert_eq!(file.reading.headers, ["ID", "Name"]);
        assert_eq!(products(&file), ["a|Mug|"]);
    }
}
