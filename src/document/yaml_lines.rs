//! The line on which each value of a YAML text starts.

use std::collections::HashMap;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

/// A value's members, by key or index.
#[derive(Default)]
pub struct YamlLines(HashMap<String, Spanned<YamlLines>>);

impl YamlLines {
    pub fn line_of(&self, pointer: &str) -> Option<usize> {
        let (mut members, mut line) = (self, None);
        for key in pointer.split('/').skip(1) {
            let member = members.0.get(&key.replace("~1", "/").replace("~0", "~"))?;
            (members, line) = (&member.value, Some(member.referenced.line()));
        }
        line?.try_into().ok()
    }
}

impl<'de> Deserialize<'de> for YamlLines {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

/// A scalar has nothing within it.
macro_rules! scalars {
    ($($method:ident($($kind:ty)?)),*) => {
        $(fn $method<E: Error>(self $(, _: $kind)?) -> Result<Self, E> { Ok(self) })*
    };
}

impl<'de> Visitor<'de> for YamlLines {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a YAML value")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry()? {
            self.0.insert(key, value);
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element()? {
            self.0.insert(self.0.len().to_string(), item);
        }
        Ok(self)
    }

    scalars!(
        visit_unit(),
        visit_none(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );
}
