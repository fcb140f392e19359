//! A stack's calls as they were printed. A dump has thousands of stacks and few different ones, so
//! they are compared in this form, and frames are made only of the new.

use super::frame;
use super::token::Token;
use crate::model::Frame;

/// Go itself prints no more of a stack.
const MAX_FRAMES: usize = 100;

#[derive(Default, PartialEq, Eq, Hash)]
pub struct Calls {
    /// The names of the functions and the files, one after another.
    names: String,
    /// For each frame, where its function ends in `names`, and where its file does, with the line.
    frames: Vec<(usize, Option<(usize, u32)>)>,
}

impl Calls {
    pub fn add(&mut self, token: Token) {
        if self.frames.len() >= MAX_FRAMES {
            return;
        }
        if self.frames.is_empty() {
            self.names.reserve(2048);
            self.frames.reserve(16);
        }
        match token {
            Token::Call(function) => {
                self.names.push_str(function);
                self.frames.push((self.names.len(), None));
            }
            Token::Location { file, line } => {
                let waiting = self.frames.pop_if(|(_, location)| location.is_none());
                let function = waiting.map_or(self.names.len(), |(end, _)| end);
                self.names.push_str(file);
                self.frames.push((function, Some((self.names.len(), line))));
            }
            Token::Goroutine { .. } => {}
        }
    }

    pub fn frames(&self) -> Vec<Frame> {
        let mut start = 0;
        let frame = |&(middle, location): &(usize, Option<(usize, u32)>)| {
            let (end, line) = location.unzip();
            let (function, file) =
                (&self.names[start..middle], end.map(|end| &self.names[middle..end]));
            start = end.unwrap_or(middle);
            let frame = match file {
                Some(file) if function.is_empty() => frame::unnamed(file),
                _ => frame::named(function),
            };
            Frame { file: file.map(str::to_owned), line, ..frame }
        };
        self.frames.iter().map(frame).collect()
    }
}
