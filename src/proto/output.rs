//! The one way in which live output is cut to size.

use super::report_presence_request::Output;

impl Output {
    /// Keeps the end of the text, in whole characters.
    pub fn last(mut self, max_bytes: u32) -> Self {
        let start = self.text.ceil_char_boundary(self.text.len().saturating_sub(max_bytes as usize));
        self.text.drain(..start);
        self.truncated |= start > 0;
        self
    }
}
