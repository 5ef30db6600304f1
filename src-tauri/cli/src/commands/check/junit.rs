//! Writes the results of saved checks in the JUnit XML that CI systems read.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use wicket_core::api::CheckStatus;

use super::{Ran, count};
use crate::terminal::one_line;

pub fn report(server: &str, file: &str, report: &[Ran]) -> io::Result<Vec<u8>> {
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let totals = [
        ("name", xml_text(server)),
        ("tests", report.len().to_string()),
        ("failures", count(report, CheckStatus::Failed).to_string()),
        ("errors", count(report, CheckStatus::Refused).to_string()),
        ("time", seconds(report.iter().filter_map(|ran| ran.result.duration_ms).sum())),
    ];
    writer.create_element("testsuites").with_attributes(borrowed(&totals)).write_inner_content(|writer| {
        let suite = writer.create_element("testsuite").with_attributes(borrowed(&totals));
        suite.write_inner_content(|writer| report.iter().try_for_each(|ran| case(writer, server, file, ran))).map(drop)
    })?;
    Ok(writer.into_inner())
}

fn case(writer: &mut Writer<Vec<u8>>, server: &str, file: &str, ran: &Ran) -> io::Result<()> {
    let attributes = [
        ("name", xml_text(&ran.name)),
        ("classname", xml_text(&format!("{server}.{}", ran.tool))),
        ("file", xml_text(file)),
        ("line", ran.line.to_string()),
        ("time", seconds(ran.result.duration_ms.unwrap_or_default())),
    ];
    let case = writer.create_element("testcase").with_attributes(borrowed(&attributes));
    let Some(first) = ran.result.problems.first() else { return case.write_empty().map(drop) };
    let kind = if ran.result.status == CheckStatus::Refused { "error" } else { "failure" };
    let details = ran.details(|_, text| console::style(text)).lines().map(xml_text).collect::<Vec<_>>().join("\n");
    case.write_inner_content(|writer| {
        let problem = writer.create_element(kind).with_attribute(("message", xml_text(&first.message).as_str()));
        problem.write_text_content(BytesText::new(&details)).map(drop)
    })
    .map(drop)
}

fn borrowed<'a>(attributes: &'a [(&'static str, String)]) -> impl Iterator<Item = (&'a str, &'a str)> {
    attributes.iter().map(|(name, value)| (*name, value.as_str()))
}

/// XML cannot hold control characters, or these two others, even as entities.
fn xml_text(text: &str) -> String {
    one_line(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn seconds(milliseconds: i64) -> String {
    format!("{:.3}", milliseconds as f64 / 1000.0)
}
