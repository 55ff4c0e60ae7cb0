//! The `.floe` file: text in, document out, and back.
