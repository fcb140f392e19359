//! The serial stage: everything about a file's encoding that one line cannot settle alone.

use std::io::{self, Read};

use memchr::memchr_iter;

use super::wide::{self, Order, WINDOW};
use super::{Encoding, UTF8_MARK};
use crate::text::find_pair;

/// How much is read at a time when the bytes cannot go straight to the caller.
const READ_SIZE: usize = 64 * 1024;

/// The longest run of CRs that belongs to the LF after it. Each text-mode copy adds one.
const MAX_CRS: usize = 3;

/// Reads text as UTF-8 with LF or CRLF line ends, and without marks or NULs.
///
/// It follows a file that changes between UTF-16 and single-byte text. Bytes that are not valid
/// UTF-8 pass through, for [`clean`](super::clean) to decode.
pub struct Transcoder<R> {
    reader: R,
    state: State,
    /// Read, but not yet decoded.
    raw: Vec<u8>,
    /// Decoded, and handed out up to `served`.
    ready: Vec<u8>,
    served: usize,
    /// CRs that came after `ready`, whose meaning depends on what follows.
    held_crs: usize,
    ended: bool,
    /// Given to the caller after the text that came before it.
    error: Option<io::Error>,
}

impl<R: Read> Transcoder<R> {
    /// `encoding` is that of the first bytes, from [`sniff`](super::sniff).
    pub fn new(reader: R, encoding: Encoding) -> Self {
        let order = match encoding {
            Encoding::Utf16Le => Some(Order::Little),
            Encoding::Utf16Be => Some(Order::Big),
            _ => None,
        };
        Self {
            reader,
            state: State { encoding, order, stretch: 0, seen: Vec::new(), at_line_start: true },
            raw: Vec::new(),
            ready: Vec::new(),
            served: 0,
            held_crs: 0,
            ended: false,
            error: None,
        }
    }

    /// The encodings met so far, in order, such as `utf-8+utf-16le`.
    pub fn encoding_name(&self) -> String {
        let State { seen, encoding, .. } = &self.state;
        let current = (seen.is_empty() || self.state.is_news()).then_some(encoding);
        seen.iter().chain(current).map(|encoding| encoding.name()).collect::<Vec<_>>().join("+")
    }

    /// Reads into the caller's buffer, and takes back whatever needs work.
    fn pass_through(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        let read = self.reader.read(buf)?;
        self.ended = read == 0;
        let plain = plain_prefix(&buf[..read]);
        self.raw.extend_from_slice(&buf[plain..read]);
        self.state.note(&buf[..plain]);
        Ok(plain)
    }

    fn refill(&mut self) {
        if self.raw.len() < WINDOW {
            let kept = self.raw.len();
            self.raw.resize(kept + READ_SIZE, 0);
            let result = self.reader.read(&mut self.raw[kept..]);
            self.raw.truncate(kept + result.as_ref().map_or(0, |&read| read));
            match result {
                Ok(read) => self.ended = read == 0,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.ended, self.error) = (true, Some(error)),
            }
        }
        self.served = 0;
        self.ready.clear();
        self.ready.resize(self.held_crs, b'\r');
        let taken = self.state.decode(&self.raw, self.ended, &mut self.ready);
        self.raw.drain(..taken);
        self.held_crs = settle_line_ends(&mut self.ready, self.ended);
    }
}

impl<R: Read> Read for Transcoder<R> {
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        while self.served == self.ready.len() && !buf.is_empty() {
            if self.ended {
                return self.error.take().map_or(Ok(0), Err);
            }
            if self.state.encoding != Encoding::Utf8 || !self.raw.is_empty() || self.held_crs > 0 {
                self.refill();
            } else if let plain @ 1.. = self.pass_through(buf)? {
                return Ok(plain);
            }
        }
        let served = (&self.ready[self.served..]).read(buf)?;
        self.served += served;
        Ok(served)
    }
}

/// Which encoding is in force.
struct State {
    encoding: Encoding,
    /// The order of the latest UTF-16, which more of it probably shares.
    order: Option<Order>,
    /// Bytes of text given in this encoding since it came into force.
    stretch: usize,
    seen: Vec<Encoding>,
    at_line_start: bool,
}

impl State {
    /// Decodes as much of `raw` as can be decided, and returns how much that was.
    fn decode(&mut self, raw: &[u8], ended: bool, out: &mut Vec<u8>) -> usize {
        let mut at = 0;
        loop {
            let before = out.len();
            at += self.copy_certain(&raw[at..], out);
            self.note(&out[before..]);
            let window = &raw[at..raw.len().min(at + WINDOW)];
            if window.is_empty() || (window.len() < WINDOW && !ended) {
                return at;
            }
            let before = out.len();
            at += match (self.encoding, self.order) {
                (Encoding::Utf8, _) => self.decide_narrow(window, out),
                (_, Some(order)) => self.decide_wide(order, window, out),
                // The file ends within a UTF-32 character.
                (_, None) => window.len(),
            };
            self.note(&out[before..]);
        }
    }

    /// Copies the text up to the first place that calls for a decision.
    fn copy_certain(&mut self, raw: &[u8], out: &mut Vec<u8>) -> usize {
        match (self.encoding, self.order) {
            (Encoding::Utf8, _) => {
                let nuls = leading_nuls(raw);
                if nuls > 1 {
                    // The last NUL may be half of a character.
                    self.at_line_start = false;
                    return nuls - 1;
                }
                let end = first_nul_or_mark(raw);
                out.extend_from_slice(&raw[..end]);
                end
            }
            (_, Some(order)) => order.copy_latin(raw, out),
            (encoding, None) => copy_utf32(raw, encoding == Encoding::Utf32Be, out),
        }
    }

    /// Deals with a NUL or a possible mark in single-byte text.
    fn decide_narrow(&mut self, window: &[u8], out: &mut Vec<u8>) -> usize {
        if window.starts_with(UTF8_MARK) {
            return UTF8_MARK.len();
        }
        if let Some(order) = Order::of_mark(window) {
            let rest = &window[2..];
            if order.opens_with_latin(rest, 1) || (self.at_line_start && rest.contains(&0)) {
                self.enter(Some(order));
                return 2;
            }
        }
        if window[0] != 0 {
            out.push(window[0]);
        } else if Order::Big.opens_with_latin(window, 2) {
            // Without a mark the two orders differ only in where the text starts.
            let likely = if self.at_line_start { Order::Big } else { Order::Little };
            let order = self.order.unwrap_or(likely);
            self.enter(Some(order));
            return usize::from(order == Order::Little);
        } else if window.get(1) == Some(&0) {
            self.at_line_start = false;
        }
        1
    }

    /// Deals with a unit above U+00FF, or half of one, in UTF-16.
    fn decide_wide(&mut self, order: Order, window: &[u8], out: &mut Vec<u8>) -> usize {
        if let Some(marked) = Order::of_mark(window) {
            self.enter(Some(marked));
            2
        } else if window.len() == 1 || order.ends_at(window) {
            self.enter(None);
            0
        } else {
            order.copy_run(window, out)
        }
    }

    /// Changes to UTF-16 in `order`, or to single-byte text.
    fn enter(&mut self, order: Option<Order>) {
        if self.is_news() {
            self.seen.push(self.encoding);
        }
        self.encoding = order.map_or(Encoding::Utf8, Order::encoding);
        self.order = order.or(self.order);
        self.stretch = 0;
    }

    /// Whether the encoding in force is yet to be listed. A stray byte or two do not count.
    fn is_news(&self) -> bool {
        self.stretch > 2 && !self.seen.contains(&self.encoding)
    }

    fn note(&mut self, text: &[u8]) {
        if let Some(&last) = text.last() {
            self.stretch = self.stretch.saturating_add(text.len());
            self.at_line_start = last == b'\n';
        }
    }
}

/// Where the first NUL is, or the first byte that may open a mark.
fn first_nul_or_mark(bytes: &[u8]) -> usize {
    // In blocks, so that a text full of one kind is not searched to its end for the other.
    let mut start = 0;
    for block in bytes.chunks(1024) {
        let end = memchr::memchr3(0, 0xfe, 0xff, block).unwrap_or(block.len());
        let mark = memchr_iter(0xef, &block[..end]).find(|at| may_be_mark(&bytes[start + at..]));
        if mark.is_some() || end < block.len() {
            return start + mark.unwrap_or(end);
        }
        start += block.len();
    }
    start
}

fn may_be_mark(bytes: &[u8]) -> bool {
    bytes[0] != 0xef || UTF8_MARK.starts_with(&bytes[..bytes.len().min(UTF8_MARK.len())])
}

/// How many leading bytes of single-byte text need no change.
fn plain_prefix(bytes: &[u8]) -> usize {
    // All that is under 0xef and over 0 is plain, but for a CR alone.
    let is_odd =
        |byte: u8, next| (byte.wrapping_sub(1) >= 0xee) | (byte == b'\r') & (next != b'\n');
    let mut at = 0;
    while let Some(found) = find_pair(&bytes[at..], is_odd) {
        at += found;
        if matches!(bytes[at], 0 | b'\r' | 0xef | 0xfe | 0xff) && may_be_mark(&bytes[at..]) {
            return at;
        }
        at += 1;
    }
    bytes.len()
}

fn leading_nuls(bytes: &[u8]) -> usize {
    const NULS: [u8; 256] = [0; 256];
    let blocks = bytes.as_chunks().0.iter().take_while(|&block| *block == NULS).count();
    let skipped = blocks * NULS.len();
    skipped + bytes[skipped..].iter().take_while(|&&byte| byte == 0).count()
}

fn copy_utf32(raw: &[u8], big_endian: bool, out: &mut Vec<u8>) -> usize {
    let (units, rest) = raw.as_chunks();
    for &unit in units {
        let value = if big_endian { u32::from_be_bytes(unit) } else { u32::from_le_bytes(unit) };
        if !matches!(value, 0 | 0xfeff) {
            wide::push(char::from_u32(value).unwrap_or(char::REPLACEMENT_CHARACTER), out);
        }
    }
    raw.len() - rest.len()
}

/// Turns a CR alone into LF, and CR CR LF into CRLF. Unless the text has `ended`, its last CRs
/// cannot be judged yet: they are taken off, and their number is returned.
fn settle_line_ends(text: &mut Vec<u8>, ended: bool) -> usize {
    let is_cr = |byte: &&u8| **byte == b'\r';
    let held = if ended { 0 } else { text.iter().rev().take(MAX_CRS).take_while(is_cr).count() };
    let end = text.len() - held;
    let (mut from, mut to) = (0, 0);
    while from < end {
        let odd = find_pair(&text[from..], |byte, next| (byte == b'\r') & (next != b'\n'))
            .map_or(end, |at| end.min(from + at));
        if from != to {
            text.copy_within(from..odd, to);
        }
        to += odd - from;
        from = odd + 1;
        if odd < end {
            let crs = text[odd..].iter().take(MAX_CRS).take_while(is_cr).count();
            if text.get(odd + crs) != Some(&b'\n') {
                text[to] = b'\n';
                to += 1;
            }
        }
    }
    text.truncate(to);
    held
}
