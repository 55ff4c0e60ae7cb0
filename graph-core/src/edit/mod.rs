//! Commands that change a document, and their history.
