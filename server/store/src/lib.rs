//! The archive, the Parquet columns and the catalog.
