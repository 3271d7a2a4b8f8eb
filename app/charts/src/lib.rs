//! Charts as SVG, for the dashboard and the weekly review.
