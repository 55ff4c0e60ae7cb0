//! Pictures that graphs read.
