//! Reads a file of orders: Shopify's export, or a sheet of sales.
//!
//! `columns` finds the header. Only the columns that it lists are ever looked at, and none of those is about a
//! customer. `rows` gathers the lines into orders, and `amounts` shares out what belongs to a whole order.

mod amounts;
mod columns;
mod rows;
mod status;
#[cfg(test)]
mod tests;

use chrono::DateTime;
use chrono_tz::Tz;

use self::{columns::OrderColumns, rows::OrderReader};
use super::{
    FileSummary, ImportError, ReadOptions, ReadPass,
    table::{self, Rows, Workbook},
};
use crate::domain::leaders::orders::OrderFile;

type Read = Result<(OrderFile, FileSummary), ImportError>;

/// Reads a file that [`read`](super::read) has refused as [`ImportError::Orders`].
pub fn read_orders(bytes: &[u8], options: &ReadOptions, now: DateTime<Tz>) -> Read {
    let mut pass = ReadPass::new(options, now);
    let read = pass.read_order_file(bytes, now.timezone());
    let Some(settled) = pass.settled_options() else { return read };
    drop(read);
    ReadPass::new(&settled, now).read_order_file(bytes, now.timezone())
}

impl ReadPass<'_> {
    fn read_order_file(&mut self, bytes: &[u8], zone: Tz) -> Read {
        if !Workbook::recognises(bytes) {
            let (text, encoding) = table::decode(bytes, self.options.encoding.as_deref())?;
            let separator = self.options.separator.unwrap_or_else(|| self.detect_separator(&text));
            let source = FileSummary { encoding: Some(encoding), ..FileSummary::default() };
            return self.read_order_sheet(table::csv_rows(&text, separator)?, source, zone);
        }
        let mut workbook = Workbook::open(bytes)?;
        for sheet in workbook.sheets(self.options.sheet.as_deref())? {
            let source = FileSummary { sheet: Some(sheet.clone()), ..FileSummary::default() };
            match self.read_order_sheet(workbook.rows(&sheet)?, source, zone) {
                Err(ImportError::Orders) => {}
                read => return read,
            }
        }
        Err(ImportError::Orders)
    }

    fn read_order_sheet(&mut self, mut rows: Rows<'_>, source: FileSummary, zone: Tz) -> Read {
        let columns = OrderColumns::find(&mut rows)?;
        let mut reader = OrderReader::new(&columns, &mut self.context);
        for row in rows {
            reader.add(&row?)?;
        }
        let (file, notes) = reader.finish(zone);
        let summary = columns.summary(source).with_notes(notes);
        std::mem::take(&mut self.context.problems).into_result(&summary)?;
        if file.orders.is_empty() { Err(ImportError::NoSales) } else { Ok((file, summary)) }
    }
}
