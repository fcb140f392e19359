//! Gathers lines into dumps: an opening, the stack that it is about, and the other goroutines.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::calls::Calls;
use super::line::Line;
use super::opening::{Kind, MAX_MESSAGE, Opening};
use super::token::Token;
use super::{MAX_TEXT, frame};
use crate::model::{Frame, GoroutineGroup, Stamp};

/// Once a dump's groups hold this many frames, goroutines with new stacks are only counted.
const MAX_GROUPED_FRAMES: usize = 5000;

const CREATOR: &str = "created by ";

/// Where something starts, and its lines as evidence.
#[derive(Default)]
pub struct Excerpt {
    pub line: u64,
    pub stamp: Option<Stamp>,
    pub text: String,
}

impl Excerpt {
    fn add(&mut self, line: &Line, text: &str) {
        if self.text.is_empty() {
            (self.line, self.stamp) = (line.record, line.stamp);
        }
        let text = text.trim_end();
        if let Some(room) = MAX_TEXT.checked_sub(self.text.len() + 1) {
            self.text.extend([&text[..text.floor_char_boundary(room)], "\n"]);
        }
    }
}

/// One goroutine.
#[derive(Default)]
pub struct Stack {
    /// `None` if the header is missing.
    pub id: Option<u64>,
    pub state: String,
    /// Made from its `calls` once it has ended.
    pub frames: Vec<Frame>,
    pub calls: Calls,
    pub excerpt: Excerpt,
    /// Whether it is quoted in a log record.
    pub is_logged: bool,
    /// Whether `created by` has ended it.
    is_whole: bool,
}

impl Stack {
    /// Whether it may be the one that crashed.
    pub fn is_active(&self) -> bool {
        self.id.is_none() || matches!(&*self.state, "running" | "syscall" | "copystack")
    }
}

#[derive(Default)]
pub struct Dump {
    pub opening: Option<Opening>,
    pub excerpt: Excerpt,
    /// The records that carry the message.
    pub lines: Vec<u64>,
    /// The stack that the opening is about.
    pub first: Option<Stack>,
    others: IndexMap<(String, Vec<Frame>), u64, rustc_hash::FxBuildHasher>,
    /// Which of those a state and calls belong to.
    groups: FxHashMap<(String, Calls), usize>,
    grouped_frames: usize,
}

impl Dump {
    pub fn kind(&self) -> Option<Kind> {
        self.opening.as_ref().map(|opening| opening.kind)
    }

    pub fn has_others(&self) -> bool {
        !self.others.is_empty()
    }

    /// The other goroutines, the largest group first.
    pub fn groups(&mut self) -> Vec<GoroutineGroup> {
        self.others.sort_by(|_, count, _, other| other.cmp(count));
        let groups = self.others.drain(..);
        groups.map(|((state, frames), count)| GoroutineGroup { count, state, frames }).collect()
    }

    fn group(&mut self, stack: Stack) {
        let printed = (stack.state, stack.calls);
        if let Some(group) = self.groups.get(&printed) {
            self.others[*group] += 1;
            return;
        }
        let mut key = (printed.0.clone(), printed.1.frames());
        if !self.others.contains_key(&key) {
            self.grouped_frames += key.1.len() + 1;
            if self.grouped_frames > MAX_GROUPED_FRAMES {
                key = ("not grouped".into(), Vec::new());
            } else {
                self.groups.insert(printed, self.others.len());
            }
        }
        *self.others.entry(key).or_default() += 1;
    }
}

/// The state machine. It takes one process's lines in order.
#[derive(Default)]
pub struct Gatherer {
    dump: Dump,
    stack: Option<Stack>,
    /// The record of the opening, while more of its message may follow.
    unfinished: Option<u64>,
    /// How far the opening is indented.
    indent: usize,
}

impl Gatherer {
    pub fn push(&mut self, line: Line, out: &mut dyn FnMut(Dump)) {
        let opening = Opening::find(&line);
        let is_blank = line.text().trim().is_empty();
        let from = opening.as_ref().map_or(0, |opening| opening.end);
        let previous = self.unfinished.take();
        let is_message = match opening {
            Some(opening) if !self.absorbs(&opening, &line) => {
                self.open(opening, &line, out);
                true
            }
            _ if is_blank || line.tokens().next().is_some() => false,
            _ => previous.is_some_and(|previous| self.extend_message(previous, &line)),
        };
        let has_tokens = self.read_stacks(&line, from, out);
        self.unfinished = (is_message && !has_tokens).then_some(line.record);
    }

    pub fn flush(&mut self, out: &mut dyn FnMut(Dump)) {
        self.close_stack(out);
        out(std::mem::take(&mut self.dump));
    }

    fn awaits_stack(&self) -> bool {
        self.stack.is_none() && self.dump.first.is_none()
    }

    /// Whether `next` only adds to the opening before it.
    fn absorbs(&self, next: &Opening, line: &Line) -> bool {
        let Some(open) = self.dump.opening.as_ref().filter(|_| self.awaits_stack()) else {
            return false;
        };
        match (open.kind, next.kind) {
            // Panics raised while handling the first are listed under it, indented.
            (Kind::Panic, Kind::Panic) => {
                let is_recovered = |opening: &Opening| {
                    opening.words.contains("[recovered") && !opening.words.contains(", repanicked]")
                };
                line.indent() > self.indent || is_recovered(open) && !is_recovered(next)
            }
            (Kind::Panic | Kind::Mention, Kind::Signal) => true,
            (Kind::Mention, _) => false,
            (_, Kind::Mention) => line.message_at.is_none(),
            _ => false,
        }
    }

    fn open(&mut self, mut opening: Opening, line: &Line, out: &mut dyn FnMut(Dump)) {
        // logrus and zap log a record at their panic level, and then panic with it.
        let logged = self
            .dump
            .opening
            .as_ref()
            .filter(|open| open.kind == Kind::Fatal)
            .map(Opening::message);
        let is_entry = opening.words.contains("logrus.Entry") || opening.words.starts_with("&{");
        let repeats = |logged: &String| is_entry || logged.starts_with(&opening.message());
        match logged
            .filter(|logged| opening.kind == Kind::Panic && self.awaits_stack() && repeats(logged))
        {
            Some(logged) if is_entry => opening.words = logged,
            Some(_) => {}
            None => self.flush(out),
        }
        self.dump.excerpt.add(line, &line.text()[..opening.end]);
        self.dump.lines.push(line.record);
        self.dump.opening = Some(opening);
        self.indent = line.indent();
    }

    /// Adds `line` to the message if it goes on from the opening, in record `previous`.
    fn extend_message(&mut self, previous: u64, line: &Line) -> bool {
        let Some(open) = &mut self.dump.opening else { return false };
        let text = line.text().trim_start();
        let is_field = open.kind == Kind::Observed && text.starts_with("panic=");
        // PowerShell puts its own `At line:` after the first line of a program's error output.
        let ends_message = ["panic: ", "[signal ", "PC=0x", "stacktrace=", "At line:"]
            .iter()
            .any(|start| text.starts_with(start));
        if ends_message || !is_field && line.record != previous || open.more.len() > MAX_MESSAGE {
            return false;
        }
        if line.indent() > 0 {
            open.more.push(' ');
        }
        open.more.push_str(&text[..text.floor_char_boundary(MAX_MESSAGE)]);
        self.dump.excerpt.add(line, line.text());
        true
    }

    /// Reads the tokens in `line` after byte `from`, and says whether there were any.
    fn read_stacks(&mut self, line: &Line, from: usize, out: &mut dyn FnMut(Dump)) -> bool {
        let text = &line.text()[from..];
        let mut done = 0;
        for (range, token) in line.tokens_in(from..line.text().len()) {
            self.note_creator(&text[done..range.start]);
            done = range.end;
            if let Token::Goroutine { id, state } = token {
                self.close_stack(out);
                // A record that quotes a stack is not about an opening that came before it.
                if line.is_logged && self.dump.lines.last() != Some(&line.record) {
                    self.flush(out);
                }
                let (id, state, is_logged) = (Some(id), state.to_owned(), line.is_logged);
                self.stack = Some(Stack { id, state, is_logged, ..Stack::default() });
            } else if self.awaits_stack()
                && (matches!(token, Token::Call(_)) || self.dump.kind() == Some(Kind::Observed))
            {
                // Older Kubernetes lists an observed panic's callers by their source lines alone.
                self.stack = Some(Stack::default());
            }
            if let Some(stack) = self.stack.as_mut().filter(|stack| !stack.is_whole) {
                stack.calls.add(token);
                let indent = if matches!(token, Token::Location { .. }) { "\t" } else { "" };
                if stack.excerpt.text.len() < MAX_TEXT && stack.is_active() {
                    stack.excerpt.add(line, &[indent, &text[range]].concat());
                }
            }
        }
        self.note_creator(&text[done..]);
        done > 0
    }

    fn note_creator(&mut self, between_tokens: &str) {
        if let Some(stack) = &mut self.stack {
            stack.is_whole |=
                between_tokens.len() >= CREATOR.len() && between_tokens.contains(CREATOR);
        }
    }

    fn close_stack(&mut self, out: &mut dyn FnMut(Dump)) {
        let Some(mut stack) = self.stack.take() else { return };
        if self.dump.first.is_some() && !stack.is_active() {
            return self.dump.group(stack);
        }
        stack.frames = stack.calls.frames();
        let Some(first) = &self.dump.first else {
            self.dump.first = Some(stack);
            return;
        };
        let is_dying = frame::is_dying(&stack.frames);
        let is_stray = first.id.is_none() && first.frames.iter().all(|frame| frame.file.is_none());
        // A fault on the runtime's own stack is followed by the goroutine that it was working for.
        if (first.id == Some(0) || is_stray) && !self.dump.has_others() {
            self.dump.first = Some(stack);
        } else if !is_dying {
            self.dump.group(stack);
        } else if stack.id != first.id || self.dump.opening.is_none() {
            out(std::mem::replace(&mut self.dump, Dump { first: Some(stack), ..Dump::default() }));
        }
    }
}
