//! Names and messages by value: the common codes from `codes.tsv`, the rest from minidump-common.

use std::borrow::Cow;
use std::sync::LazyLock;

use minidump_common::errors::{NtStatusWindows, WinErrorWindows};
use num_traits::FromPrimitive;
use rustc_hash::FxHashMap;

use super::Code;

struct Row {
    value: u32,
    name: &'static str,
    message: &'static str,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| data_lines().filter_map(parse_row).collect());

/// Names are in upper case.
static BY_NAME: LazyLock<FxHashMap<&str, u32>> = LazyLock::new(|| {
    let listed = ROWS.iter().map(|row| (row.value, row.name)).chain(ALIASES);
    listed.rev().map(|(value, name)| (name, value)).collect()
});

/// The names that wrapped Win32 codes have as HRESULTs.
const ALIASES: [(u32, &str); 4] = [
    (0x8007_0005, "E_ACCESSDENIED"),
    (0x8007_0006, "E_HANDLE"),
    (0x8007_000e, "E_OUTOFMEMORY"),
    (0x8007_0057, "E_INVALIDARG"),
];

fn data_lines() -> impl Iterator<Item = &'static str> {
    include_str!("codes.tsv").lines().filter(|line| !line.starts_with('#'))
}

fn parse_row(line: &'static str) -> Option<Row> {
    let (value, rest) = line.split_once('\t')?;
    let (name, message) = rest.split_once('\t')?;
    Some(Row { value: u32::from_str_radix(value, 16).ok()?, name, message })
}

fn row(value: u32) -> Option<&'static Row> {
    ROWS.binary_search_by_key(&value, |row| row.value).ok().map(|at| &ROWS[at])
}

pub(super) fn message(value: u32) -> Option<&'static str> {
    row(value).map(|row| row.message)
}

/// The name of this very value, or else of its twin.
pub(super) fn name(value: u32) -> Option<Cow<'static, str>> {
    let code = Code::new(value);
    match row(value).or_else(|| code.values().find_map(row)) {
        Some(row) => Some(row.name.into()),
        None => uncommon_name(code.0).map(Cow::Owned),
    }
}

/// The name that a wrapped Win32 code also has.
pub(super) fn alias(value: u32) -> Option<&'static str> {
    ALIASES.iter().find(|(wrapped, _)| *wrapped == value).map(|(_, name)| *name)
}

fn uncommon_name(value: u32) -> Option<String> {
    if value <= 0xffff {
        WinErrorWindows::from_u32(value).map(|error| format!("{error:?}"))
    } else {
        NtStatusWindows::from_u32(value).map(|status| format!("{status:?}"))
    }
}

/// The value that has this symbolic name, in any case.
pub(super) fn value_named(name: &str) -> Option<u32> {
    let upper = name.to_ascii_uppercase();
    if let Some(value) = BY_NAME.get(upper.as_str()) {
        return Some(*value);
    }
    // minidump-common has no look-up by name, so try the values that such a name can have.
    let mut values = match upper.split_once('_')?.0 {
        "ERROR" | "RPC" => 0..16_000,
        "STATUS" => 0xc000_0000..0xc000_1000,
        _ => return None,
    };
    values.find(|&value| uncommon_name(value).is_some_and(|known| known.eq_ignore_ascii_case(name)))
}

/// The Win32 code that has this English message, whatever its case, spacing and punctuation.
pub fn win32_from_message(english: &str) -> Option<u32> {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase())
    }
    let mut win32 = ROWS.iter().take_while(|row| row.value <= 0xffff);
    win32.find(|row| letters(row.message).eq(letters(english))).map(|row| row.value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_parses_and_is_in_order() {
        assert_eq!(ROWS.len(), data_lines().count());
        assert!(ROWS.iter().all(|row| value_named(row.name).is_some()));
        assert!(ROWS.is_sorted_by(|a, b| a.value < b.value));
    }

    #[test]
    fn names_agree_with_minidump_common() {
        for row in ROWS.iter() {
            if let Some(name) = uncommon_name(row.value) {
                // Some values are both an `ERROR_` and a `STATUS_`.
                assert_eq!(
                    row.name.replace("ERROR_", "STATUS_"),
                    name.replace("ERROR_", "STATUS_")
                );
            }
        }
    }

    #[test]
    fn uncommon_codes_have_a_name_but_no_message() {
        assert_eq!(name(0x8007_0007).as_deref(), Some("ERROR_ARENA_TRASHED"));
        assert_eq!(message(7), None);
        assert_eq!(value_named("error_arena_trashed"), Some(7));
        assert_eq!(value_named("STATUS_NOT_IMPLEMENTED"), Some(0xc000_0002));
    }

    #[test]
    fn a_message_leads_back_to_its_code() {
        let wrapped =
            "The service did not respond to the start or\r\n control request in a timely fashion";
        assert_eq!(win32_from_message(wrapped), Some(1053));
        assert_eq!(win32_from_message("The service did not respond"), None);
        assert_eq!(win32_from_message(""), None);
    }
}
