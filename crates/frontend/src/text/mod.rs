//! From characters to preprocessing tokens, and from tokens to the values of literals.

mod lexer;
pub mod literal;
pub mod paste;
mod token;

pub use lexer::{tokenize, tokenize_at};
pub use token::{Name, Settings, Token, TokenKind, spell};
