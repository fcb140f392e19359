//! Bounds-checked reading within a chunk, whose offsets all count from its start.

/// A place in a chunk.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub chunk: &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        let bytes = self.chunk.get(self.at..)?.get(..len)?;
        self.at += len;
        Some(bytes)
    }

    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }

    pub fn u8(&mut self) -> Option<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Option<usize> {
        self.array().map(u16::from_le_bytes).map(usize::from)
    }

    pub fn u32(&mut self) -> Option<usize> {
        self.array().map(u32::from_le_bytes)?.try_into().ok()
    }

    pub fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    /// UTF-16 after its length in characters.
    pub fn counted(&mut self) -> Option<&'a [u8]> {
        let len = self.u16()?;
        self.take(2 * len)
    }
}

/// Little-endian UTF-16, up to a NUL.
pub fn utf16(bytes: &[u8]) -> String {
    let (units, _) = bytes.as_chunks::<2>();
    let units = units.iter().map(|&unit| u16::from_le_bytes(unit));
    // Nearly all text is ASCII, and these two passes vectorise.
    if units.clone().fold(0, |all, unit| all | unit) < 0x80 {
        let mut text: Vec<u8> = units.map(|unit| unit as u8).collect();
        text.truncate(memchr::memchr(0, &text).unwrap_or(text.len()));
        return String::from_utf8(text).unwrap_or_default();
    }
    let units = units.take_while(|unit| *unit != 0);
    char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}
