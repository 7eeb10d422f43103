//! Shows a `serde_json::Value` to the library's reader of requests, one list or object at a time.

use std::collections::HashMap;
use std::ffi::{c_char, c_void};
use std::ptr;

use serde_json::Value;

use crate::ffi::Owned;
use crate::{sys, Error, ErrorKind, Result, Settings};

impl Settings {
    /// Reads a whole request body, generation_config.json or preset. Keys such as `messages` are
    /// passed over, and one that looks like a setting but is none becomes a warning of the chain.
    /// It needs the feature `serde_json`.
    ///
    /// ```
    /// let body = serde_json::json!({"model": "m", "top_p": 0.9, "stop": ["User:"]});
    /// let request = libsampler::Settings::from_json(&body)?;
    /// # Ok::<(), libsampler::Error>(())
    /// ```
    pub fn from_json(object: &Value) -> Result<Self> {
        if !object.is_object() {
            return Err(Error::new(
                ErrorKind::Setting,
                "settings must be a JSON object",
            ));
        }
        let mut tree = Tree::default();
        let context = ptr::from_mut(&mut tree).cast();
        // SAFETY: `read_item` gets the context and handles that it expects, and both outlast the call.
        unsafe {
            Owned::create(sys::sampler_settings_destroy, |settings, error| {
                sys::sampler_settings_from_tree(
                    Some(read_item),
                    context,
                    handle(object),
                    ptr::null(),
                    settings,
                    error,
                )
            })
        }
        .map(Self)
    }
}

/// The lists and objects that the library has asked about, by handle.
#[derive(Default)]
struct Tree {
    items: HashMap<*mut c_void, Vec<sys::sampler_value>>,
    strings: Strings,
}

/// NUL-terminated copies, which must last until the whole tree has been read.
#[derive(Default)]
struct Strings(Vec<String>);

impl Strings {
    fn keep(&mut self, text: &str) -> *const c_char {
        self.0.push(format!("{text}\0"));
        self.0[self.0.len() - 1].as_ptr().cast()
    }
}

fn handle(value: &Value) -> *mut c_void {
    ptr::from_ref(value).cast_mut().cast()
}

fn describe(key: &str, value: &Value, strings: &mut Strings) -> sys::sampler_value {
    let mut item = sys::sampler_value {
        // A NUL would end the key early, and so make it another key.
        key: strings.keep(&key.replace('\0', "\u{FFFD}")),
        handle: handle(value),
        ..Default::default()
    };
    let mut set_text = |text: &str| {
        (item.text, item.length) = (strings.keep(text), text.len());
        sys::SAMPLER_VALUE_STRING
    };
    item.type_ = match value {
        Value::Null => sys::SAMPLER_VALUE_NULL,
        Value::Array(_) => sys::SAMPLER_VALUE_LIST,
        Value::Object(_) => sys::SAMPLER_VALUE_OBJECT,
        Value::String(text) => set_text(text),
        Value::Bool(flag) => {
            item.integer = i64::from(*flag);
            sys::SAMPLER_VALUE_FLAG
        }
        Value::Number(number) => match (number.as_i64(), number.as_f64()) {
            (Some(integer), _) => {
                item.integer = integer;
                sys::SAMPLER_VALUE_INTEGER
            }
            (_, Some(real)) if number.is_f64() => {
                item.number = real;
                sys::SAMPLER_VALUE_NUMBER
            }
            _ => set_text(&number.to_string()),
        },
    };
    item
}

/// # Safety
/// `context` is a [`Tree`], and `parent` comes from [`handle`].
unsafe extern "C" fn read_item(
    context: *mut c_void,
    parent: *mut c_void,
    index: usize,
    item: *mut sys::sampler_value,
) -> bool {
    let Tree { items, strings } = &mut *context.cast();
    let items = items
        .entry(parent)
        .or_insert_with(|| match &*parent.cast::<Value>() {
            Value::Array(list) => list
                .iter()
                .map(|value| describe("", value, strings))
                .collect(),
            Value::Object(map) => map
                .iter()
                .map(|(key, value)| describe(key, value, strings))
                .collect(),
            _ => Vec::new(),
        });
    items.get(index).map(|found| item.write(*found)).is_some()
}
