//! Reads a job's values in a CI matrix as its lane and shard. Any object gives labels that the server takes.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};
use testledger_formats::secrets::without_evident_secrets;

use crate::console::inert;
use crate::environment::short_id;

/// Half of what a lane may have. Further keys share the label [`KEY_OF_THE_REST`].
const MAX_LABELS: usize = 16;
const KEY_OF_THE_REST: &str = "more";
/// With an id after each, these fit the 200 bytes of a label.
const MAX_KEY_BYTES: usize = 60;
const MAX_VALUE_BYTES: usize = 100;
const NAMELESS_KEY: &str = "matrix";

/// What a part of a divided suite is called. A `work-group` or a `mig-slice` is a configuration.
const PART: &str = "(?:(?:.+[-_.])?shard|(?:(?:tests?|pytest|ci)[-_.]?)?(?:split|group))";
/// These may be sizes too, as in `chunk: 1024`.
const DOUBTFUL_PART: &str = "(?:(?:tests?|pytest|ci)[-_.]?)?(?:chunk|partition|slice)";
const INDEX: &str = "(?:[-_.]?(?:index|id|number))?";
const OF_NODES: &str = "(?:(?:ci[-_]?)?node[-_]?)?";
/// Such as `shard`, `test-group`, `shardIndex` and `shard.index`.
static SHARD_KEY: LazyLock<Regex> = LazyLock::new(|| key_pattern(&format!("{PART}{INDEX}")));
/// Such as `chunk`, `index` and `ci_node_index`, which name a shard only with the number of shards.
static DOUBTFUL_KEY: LazyLock<Regex> =
    LazyLock::new(|| key_pattern(&format!("{DOUBTFUL_PART}{INDEX}|{OF_NODES}index")));
/// Such as `splits`, `total-shards`, `shardTotal` and `total`.
static COUNT_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let part = format!("(?:{PART}|{DOUBTFUL_PART})");
    key_pattern(&format!("(?:total|num)?[-_]?{part}s|{part}[-_.]?(?:total|count)|{OF_NODES}total"))
});

/// Such as `{"os": "linux", "shard": 2}`.
#[derive(Debug, Clone, Default)]
pub struct Matrix(Map<String, Value>);

/// Where a matrix puts its job.
#[derive(Debug, Default)]
pub struct Cell {
    /// Each is `KEY=VALUE`.
    pub labels: Vec<String>,
    pub shard: Option<String>,
}

impl FromStr for Matrix {
    type Err = String;

    /// GitHub gives `null` to a job without a matrix, and a variable that is empty counts as unset.
    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let values: Option<Map<String, Value>> = serde_json::from_str(text)
            .map_err(|error| format!(r#"{error}; write a matrix as a JSON object, like {{"gpu": "a100"}}"#))?;
        Ok(Self(values.unwrap_or_default()))
    }
}

impl Matrix {
    /// Each of `ignored` is keys, divided by commas or lines.
    pub fn cell(&self, ignored: &[String]) -> Cell {
        let ignored: Vec<&str> = ignored.iter().flat_map(|keys| keys.split([',', '\n'])).map(str::trim).collect();
        let mut values = BTreeMap::new();
        for (key, value) in &self.0 {
            flatten(key, value, &ignored, &mut values);
        }
        let shard = take_shard(&mut values);
        let label =
            |(key, value): (&String, &String)| format!("{}={}", cut(key, MAX_KEY_BYTES), cut(value, MAX_VALUE_BYTES));
        let mut labels: Vec<String> = values.iter().map(label).collect();
        if labels.len() > MAX_LABELS {
            // The matrix may have a key of that name itself.
            let opening = format!("{KEY_OF_THE_REST}=");
            labels.sort_by_key(|label| label.starts_with(&opening));
            let rest = labels.split_off(MAX_LABELS - 1).join(",");
            labels.push(format!("{opening}{}", short_id(&rest)));
        }
        Cell { labels, shard }
    }
}

/// An object's keys follow their parent's and a dot, and the values of one key are joined by `+`.
fn flatten(key: &str, value: &Value, ignored: &[&str], values: &mut BTreeMap<String, String>) {
    if ignored.iter().any(|one| !one.is_empty() && one.eq_ignore_ascii_case(key)) {
        return;
    }
    match value {
        Value::Null => {}
        Value::Object(members) => {
            for (name, member) in members {
                flatten(&format!("{key}.{name}"), member, ignored, values);
            }
        }
        Value::Array(items) => items.iter().for_each(|item| flatten(key, item, ignored, values)),
        Value::String(text) => add(key, text, values),
        Value::Bool(_) | Value::Number(_) => add(key, &value.to_string(), values),
    }
}

fn add(key: &str, value: &str, values: &mut BTreeMap<String, String>) {
    let key = fit_for_a_label(key).replace('=', "_");
    let key = if key.is_empty() { NAMELESS_KEY.to_owned() } else { key };
    // Nobody chose these as labels, and the server masks none. A key such as `key` masks nothing: that would merge lanes.
    let value = fit_for_a_label(&without_evident_secrets(value));
    if !value.is_empty() {
        values.entry(key).and_modify(|earlier| *earlier = format!("{earlier}+{value}")).or_insert(value);
    }
}

/// A comma would start the next label.
fn fit_for_a_label(text: &str) -> String {
    inert(text).trim().replace(',', ";")
}

/// Long texts stay distinct.
fn cut(text: &str, max_bytes: usize) -> String {
    let end = text.floor_char_boundary(max_bytes);
    if end == text.len() { text.to_owned() } else { format!("{}…{}", &text[..end], short_id(text)) }
}

/// Only a number or `2/4` is a shard. A name, as in `partition: gpu`, may well be a configuration.
fn take_shard(values: &mut BTreeMap<String, String>) -> Option<String> {
    let number = |text: &str| text.parse::<u32>().ok();
    let count =
        values.iter().find_map(|(key, value)| Some((key.clone(), number(value).filter(|_| COUNT_KEY.is_match(key))?)));
    let shard_of = |key: &str, value: &str| {
        let (own, all) = match value.split_once('/') {
            Some((own, all)) => (number(own)?, Some(number(all)?)),
            None => (number(value)?, count.as_ref().map(|(_, all)| *all)),
        };
        match all {
            Some(all) => {
                (own <= all && (SHARD_KEY.is_match(key) || DOUBTFUL_KEY.is_match(key))).then(|| format!("{own}/{all}"))
            }
            None => SHARD_KEY.is_match(key).then(|| own.to_string()),
        }
    };
    let (key, shard) = values.iter().find_map(|(key, value)| Some((key.clone(), shard_of(key, value)?)))?;
    values.remove(&key);
    if let Some((key, _)) = count.filter(|(_, all)| shard.ends_with(&format!("/{all}"))) {
        values.remove(&key);
    }
    Some(shard)
}

fn key_pattern(whole_key: &str) -> Regex {
    Regex::new(&format!("(?i)^(?:{whole_key})$")).expect("a fixed pattern")
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use testledger_model::Lane;

    use super::*;

    fn cell(matrix: &Value, ignored: &str) -> Cell {
        matrix.to_string().parse::<Matrix>().unwrap().cell(&[ignored.to_owned()])
    }

    fn lane(matrix: &Value) -> Lane {
        Lane::from_labels(cell(matrix, "").labels).unwrap()
    }

    #[test]
    fn each_kind_of_value_has_its_label() {
        for (matrix, expected) in [
            (json!(null), "default"),
            (json!({"cuda": 12.4, "n": 2, "debug": false, "os": "a b"}), "cuda=12.4,debug=false,n=2,os=a b"),
            (json!({"a": null, "b": " ", "c": [], "d": {}}), "default"),
            (json!({"cc": {"name": "gcc", "version": 13}}), "cc.name=gcc,cc.version=13"),
            (json!({"runner": ["self-hosted", "gpu"], "x": [{"y": 1}, {"y": 2}]}), "runner=self-hosted+gpu,x.y=1+2"),
            (json!({"flags": "-DA=1,2\n'$B'\n", "a=b,c": 1, "": 2}), "a_b;c=1,flags=-DA=1;2 '$B',matrix=2"),
            (json!({"a": {"b": 1}, "a.b": 1}), "a.b=1+1"),
        ] {
            assert_eq!(lane(&matrix).to_string(), expected, "{matrix}");
        }
    }

    #[test]
    fn a_secret_is_no_part_of_a_lane() {
        let of_password = |password: &str| lane(&json!({"db": format!("postgres://ci:{password}@db/ring")}));
        assert_eq!(of_password("hunter2hunter2"), of_password("swordfish77"));
        assert!(of_password("swordfish77").to_string().ends_with("@db/ring"));
    }

    #[test]
    fn jobs_that_differ_only_past_a_limit_have_lanes_of_their_own() {
        let long = "é".repeat(300);
        let of_value = |end: &str| lane(&json!({long.as_str(): format!("{long}{end}")}));
        assert_ne!(of_value("a"), of_value("b"));

        let of_many = |last: u32| {
            let mut matrix = json!({"more": "x", "z": last});
            (0..40).for_each(|number| matrix[format!("n{number}")] = json!(number));
            lane(&matrix)
        };
        assert_eq!(of_many(1).labels().count(), MAX_LABELS);
        assert_ne!(of_many(1), of_many(2));
    }

    #[test]
    fn a_numbered_part_is_the_shard_and_no_label() {
        for (matrix, shard, labels) in [
            (json!({"shard": 2, "os": "linux"}), Some("2"), "os=linux"),
            (json!({"shard": "2/4", "shards": 4}), Some("2/4"), ""),
            (json!({"shardIndex": 2, "shardTotal": 4}), Some("2/4"), ""),
            (json!({"test-group": 0, "splits": "4"}), Some("0/4"), ""),
            (json!({"chunk": {"index": 2, "total": 4}}), Some("2/4"), ""),
            (json!({"split": 2, "total_splits": 4}), Some("2/4"), ""),
            (json!({"e2e-shard": 2, "num_shards": 4}), Some("2/4"), ""),
            (json!({"shard": 1, "total": 2}), Some("1/2"), ""),
            (json!({"ci_node_index": 0, "ci_node_total": 2}), Some("0/2"), ""),
            (json!({"shard": "1/2", "groups": 4}), Some("1/2"), "groups=4"),
            (json!({"chunk": 1024}), None, "chunk=1024"),
            (json!({"chunk": 1024, "chunks": 4}), None, "chunk=1024,chunks=4"),
            (json!({"index": 1, "node": 1, "nodes": 4}), None, "index=1,node=1,nodes=4"),
            (json!({"shard": "3/2"}), None, "shard=3/2"),
            (json!({"work-group": 64, "mig_slice": 2}), None, "mig_slice=2,work-group=64"),
            (json!({"partition": "gpu", "groups": 4}), None, "groups=4,partition=gpu"),
            (json!({"workgroup": 64, "group-size": 8}), None, "group-size=8,workgroup=64"),
        ] {
            let cell = cell(&matrix, "");
            assert_eq!((cell.shard.as_deref(), cell.labels.join(",").as_str()), (shard, labels), "{matrix}");
        }
    }

    #[test]
    fn an_ignored_key_takes_what_is_below_it_along() {
        let matrix = json!({"Image": {"tag": 1}, "images": 2, "cc": {"name": "gcc", "path": "/x"}, "split": 2});
        let cell = cell(&matrix, "image, cc.path\nsplit\n");
        assert_eq!((cell.labels.join(",").as_str(), cell.shard), ("cc.name=gcc,images=2", None));
    }

    #[test]
    fn only_an_object_or_nothing_is_a_matrix() {
        assert!(" ".parse::<Matrix>().unwrap().0.is_empty());
        for text in ["Object", "[1]", "\"a\"", "{\"a\":"] {
            assert!(text.parse::<Matrix>().unwrap_err().contains("JSON object"), "{text}");
        }
    }
}
