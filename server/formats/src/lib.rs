//! Readers for test reports, sanitizer output and manifests.
