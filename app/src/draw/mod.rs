//! State in, pictures out.
