// Written by generate-sys from the C headers. Do not edit.

pub const SAMPLER_VERSION: &[u8; 6usize] = b"0.3.0\0";
pub const SAMPLER_MAX_VOCAB_SIZE: u32 = 16777216;
pub const SAMPLER_MAX_PIECE_BYTES: u32 = 65536;
pub const SAMPLER_MAX_VOCAB_BYTES: u32 = 1073741824;
pub const SAMPLER_MAX_HISTORY: u32 = 16777216;
pub const SAMPLER_MAX_STAGES: u32 = 256;
pub const SAMPLER_MAX_SETTING_ITEMS: u32 = 1048576;
pub const SAMPLER_MAX_LIST_ENTRIES: u32 = 65536;
pub const SAMPLER_MAX_ENTRY_LENGTH: u32 = 4096;
pub const SAMPLER_MAX_SNAPSHOT_BYTES: u32 = 1073741824;
pub const SAMPLER_MAX_TREE_KEYS: u32 = 4096;
pub const SAMPLER_LOOP_SCORE_ENOUGH: u32 = 100;
pub const SAMPLER_MAX_LOOPS: u32 = 1024;
pub const SAMPLER_MAX_CONVERSATION_BYTES: u32 = 67108864;
pub const SAMPLER_MAX_TOKENIZER_BYTES: u32 = 268435456;
pub type __int32_t = ::std::os::raw::c_int;
pub type __uint32_t = ::std::os::raw::c_uint;
pub type __int64_t = ::std::os::raw::c_long;
pub type __uint64_t = ::std::os::raw::c_ulong;
pub type sampler_token = i32;
pub const SAMPLER_OK: sampler_status = 0;
pub const SAMPLER_ERROR_ARGUMENT: sampler_status = 1;
pub const SAMPLER_ERROR_SETTING: sampler_status = 2;
pub const SAMPLER_ERROR_TOKEN: sampler_status = 3;
pub const SAMPLER_ERROR_NAN: sampler_status = 4;
pub const SAMPLER_ERROR_NO_CANDIDATES: sampler_status = 5;
pub const SAMPLER_ERROR_FINISHED: sampler_status = 6;
pub const SAMPLER_ERROR_MEMORY: sampler_status = 7;
pub const SAMPLER_ERROR_LIMIT: sampler_status = 8;
pub const SAMPLER_ERROR_SNAPSHOT: sampler_status = 9;
pub const SAMPLER_ERROR_CUSTOM_STAGE: sampler_status = 10;
pub const SAMPLER_ERROR_BUILD: sampler_status = 11;
pub type sampler_status = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_error {
    pub status: sampler_status,
    pub reserved: [u32; 7usize],
    pub message: [::std::os::raw::c_char; 480usize],
}
impl Default for sampler_error {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_allocator {
    pub struct_size: usize,
    pub allocate: ::std::option::Option<
        unsafe extern "C" fn(
            context: *mut ::std::os::raw::c_void,
            size: usize,
        ) -> *mut ::std::os::raw::c_void,
    >,
    pub release: ::std::option::Option<
        unsafe extern "C" fn(
            context: *mut ::std::os::raw::c_void,
            memory: *mut ::std::os::raw::c_void,
        ),
    >,
    pub context: *mut ::std::os::raw::c_void,
}
impl Default for sampler_allocator {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn sampler_version() -> *const ::std::os::raw::c_char;
}
extern "C" {
    pub fn sampler_self_test(
        allocator: *const sampler_allocator,
        error: *mut sampler_error,
    ) -> sampler_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_vocab {
    _unused: [u8; 0],
}
pub const SAMPLER_PIECES_BYTES: sampler_piece_format = 0;
pub const SAMPLER_PIECES_BYTE_LEVEL: sampler_piece_format = 1;
pub const SAMPLER_PIECES_SENTENCEPIECE: sampler_piece_format = 2;
pub type sampler_piece_format = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_vocab_def {
    pub struct_size: usize,
    pub size: usize,
    pub pieces: *const *const ::std::os::raw::c_char,
    pub piece_lengths: *const usize,
    pub piece_count: usize,
    pub end_tokens: *const sampler_token,
    pub end_token_count: usize,
    pub allocator: *const sampler_allocator,
    pub piece_format: sampler_piece_format,
    pub special_tokens: *const sampler_token,
    pub special_token_count: usize,
}
impl Default for sampler_vocab_def {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn sampler_vocab_create(
        def: *const sampler_vocab_def,
        vocab: *mut *mut sampler_vocab,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_vocab_destroy(vocab: *mut sampler_vocab);
}
extern "C" {
    pub fn sampler_vocab_size(vocab: *const sampler_vocab) -> usize;
}
extern "C" {
    pub fn sampler_vocab_piece(
        vocab: *const sampler_vocab,
        token: sampler_token,
        length: *mut usize,
    ) -> *const ::std::os::raw::c_char;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_state {
    _unused: [u8; 0],
}
extern "C" {
    pub fn sampler_create_from_string(
        vocab: *const sampler_vocab,
        vocab_size: usize,
        settings: *const ::std::os::raw::c_char,
        seed: u64,
        sampler: *mut *mut sampler_state,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_destroy(sampler: *mut sampler_state);
}
extern "C" {
    pub fn sampler_reset(
        sampler: *mut sampler_state,
        seed: u64,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_accept_prompt(
        sampler: *mut sampler_state,
        tokens: *const sampler_token,
        count: usize,
        error: *mut sampler_error,
    ) -> sampler_status;
}
pub const SAMPLER_F32: sampler_dtype = 0;
pub const SAMPLER_F16: sampler_dtype = 1;
pub const SAMPLER_BF16: sampler_dtype = 2;
pub const SAMPLER_I8: sampler_dtype = 3;
pub const SAMPLER_U8: sampler_dtype = 4;
pub const SAMPLER_I16: sampler_dtype = 5;
pub const SAMPLER_U16: sampler_dtype = 6;
pub type sampler_dtype = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_row {
    pub struct_size: usize,
    pub logits: *const ::std::os::raw::c_void,
    pub dtype: sampler_dtype,
    pub length: usize,
    pub mask: *const u32,
    pub mask_words: usize,
    pub ids: *const sampler_token,
    pub scale: f32,
    pub zero_point: i32,
}
impl Default for sampler_row {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const SAMPLER_FINISH_NONE: sampler_finish = 0;
pub const SAMPLER_FINISH_END_TOKEN: sampler_finish = 1;
pub const SAMPLER_FINISH_STOP_STRING: sampler_finish = 2;
pub const SAMPLER_FINISH_LENGTH: sampler_finish = 3;
pub const SAMPLER_FINISH_LOOP: sampler_finish = 4;
pub type sampler_finish = ::std::os::raw::c_uint;
pub const SAMPLER_WIRE_NATIVE: sampler_wire = 0;
pub const SAMPLER_WIRE_VLLM: sampler_wire = 1;
pub const SAMPLER_WIRE_OPENAI: sampler_wire = 2;
pub const SAMPLER_WIRE_OPENAI_STRICT: sampler_wire = 3;
pub type sampler_wire = ::std::os::raw::c_uint;
extern "C" {
    pub fn sampler_finish_reason(sampler: *const sampler_state) -> sampler_finish;
}
extern "C" {
    pub fn sampler_finish_name(
        finish: sampler_finish,
        wire: sampler_wire,
    ) -> *const ::std::os::raw::c_char;
}
pub const SAMPLER_SPAN_ANSWER: sampler_span = 0;
pub const SAMPLER_SPAN_REASONING: sampler_span = 1;
pub const SAMPLER_SPAN_TOOL_CALL: sampler_span = 2;
pub type sampler_span = ::std::os::raw::c_uint;
extern "C" {
    pub fn sampler_span_name(span: sampler_span) -> *const ::std::os::raw::c_char;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_delta {
    pub span: sampler_span,
    pub span_index: usize,
    pub text: *const ::std::os::raw::c_char,
    pub length: usize,
}
impl Default for sampler_delta {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_step {
    pub token: sampler_token,
    pub finish: sampler_finish,
    pub deltas: *const sampler_delta,
    pub delta_count: usize,
}
impl Default for sampler_step {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn sampler_next(
        sampler: *mut sampler_state,
        row: *const sampler_row,
        step: *mut *const sampler_step,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_cut_output(
        sampler: *mut sampler_state,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_take_text(
        sampler: *mut sampler_state,
        step: *mut *const sampler_step,
        error: *mut sampler_error,
    ) -> sampler_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_settings {
    _unused: [u8; 0],
}
extern "C" {
    pub fn sampler_settings_create(
        allocator: *const sampler_allocator,
        settings: *mut *mut sampler_settings,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_settings_destroy(settings: *mut sampler_settings);
}
extern "C" {
    pub fn sampler_settings_from_string(
        text: *const ::std::os::raw::c_char,
        allocator: *const sampler_allocator,
        settings: *mut *mut sampler_settings,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_settings_set_number(
        settings: *mut sampler_settings,
        name: *const ::std::os::raw::c_char,
        value: f64,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_settings_set_integer(
        settings: *mut sampler_settings,
        name: *const ::std::os::raw::c_char,
        value: i64,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_settings_set_string(
        settings: *mut sampler_settings,
        name: *const ::std::os::raw::c_char,
        value: *const ::std::os::raw::c_char,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_settings_set_ids(
        settings: *mut sampler_settings,
        name: *const ::std::os::raw::c_char,
        ids: *const sampler_token,
        count: usize,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_settings_add_string(
        settings: *mut sampler_settings,
        name: *const ::std::os::raw::c_char,
        bytes: *const ::std::os::raw::c_char,
        length: usize,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_settings_add_ids(
        settings: *mut sampler_settings,
        name: *const ::std::os::raw::c_char,
        ids: *const sampler_token,
        count: usize,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_settings_add_bias(
        settings: *mut sampler_settings,
        token: sampler_token,
        bias: f64,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_settings_add_sequence_bias(
        settings: *mut sampler_settings,
        ids: *const sampler_token,
        count: usize,
        bias: f64,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_settings_set_empty(
        settings: *mut sampler_settings,
        name: *const ::std::os::raw::c_char,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_settings_unset(
        settings: *mut sampler_settings,
        name: *const ::std::os::raw::c_char,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_settings_merge(
        settings: *mut sampler_settings,
        above: *const sampler_settings,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_settings_add_warning(
        settings: *mut sampler_settings,
        message: *const ::std::os::raw::c_char,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_settings_warning_count(settings: *const sampler_settings) -> usize;
}
extern "C" {
    pub fn sampler_settings_warning(
        settings: *const sampler_settings,
        index: usize,
    ) -> *const ::std::os::raw::c_char;
}
extern "C" {
    pub fn sampler_settings_format(
        settings: *const sampler_settings,
        name: *const ::std::os::raw::c_char,
        buffer: *mut ::std::os::raw::c_char,
        capacity: usize,
    ) -> usize;
}
pub const SAMPLER_SETTING_NUMBER: sampler_setting_type = 0;
pub const SAMPLER_SETTING_INTEGER: sampler_setting_type = 1;
pub const SAMPLER_SETTING_FLAG: sampler_setting_type = 2;
pub const SAMPLER_SETTING_CHOICE: sampler_setting_type = 3;
pub const SAMPLER_SETTING_STRING: sampler_setting_type = 4;
pub const SAMPLER_SETTING_ID_SET: sampler_setting_type = 5;
pub const SAMPLER_SETTING_LIST: sampler_setting_type = 6;
pub const SAMPLER_SETTING_BIASES: sampler_setting_type = 7;
pub const SAMPLER_SETTING_OBJECT: sampler_setting_type = 8;
pub type sampler_setting_type = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_setting_info {
    pub name: *const ::std::os::raw::c_char,
    pub aliases: *const ::std::os::raw::c_char,
    pub group: *const ::std::os::raw::c_char,
    pub values: *const ::std::os::raw::c_char,
    pub default_value: *const ::std::os::raw::c_char,
    pub help: *const ::std::os::raw::c_char,
    pub type_: sampler_setting_type,
}
impl Default for sampler_setting_info {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn sampler_setting_at(index: usize) -> *const sampler_setting_info;
}
extern "C" {
    pub fn sampler_setting_find(name: *const ::std::os::raw::c_char)
        -> *const sampler_setting_info;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_chain {
    _unused: [u8; 0],
}
extern "C" {
    pub fn sampler_chain_compile(
        settings: *const sampler_settings,
        vocab: *const sampler_vocab,
        chain: *mut *mut sampler_chain,
        error: *mut sampler_error,
    ) -> sampler_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_layers {
    pub struct_size: usize,
    pub family: *const ::std::os::raw::c_char,
    pub model_settings: *const sampler_settings,
    pub operator_settings: *const sampler_settings,
    pub request_settings: *const sampler_settings,
    pub default_dialect: *const ::std::os::raw::c_char,
}
impl Default for sampler_layers {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn sampler_chain_compile_layers(
        layers: *const sampler_layers,
        vocab: *const sampler_vocab,
        chain: *mut *mut sampler_chain,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_chain_create(
        settings: *const sampler_settings,
        vocab: *const sampler_vocab,
        chain: *mut *mut sampler_chain,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_chain_destroy(chain: *mut sampler_chain);
}
extern "C" {
    pub fn sampler_chain_add_stage(
        chain: *mut sampler_chain,
        name: *const ::std::os::raw::c_char,
        settings: *const sampler_settings,
        error: *mut sampler_error,
    ) -> sampler_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_stage_view {
    pub ids: *const sampler_token,
    pub logits: *mut f64,
    pub count: usize,
    pub history: *const sampler_token,
    pub history_length: usize,
    pub output_length: usize,
}
impl Default for sampler_stage_view {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_stage_def {
    pub struct_size: usize,
    pub name: *const ::std::os::raw::c_char,
    pub context: *mut ::std::os::raw::c_void,
    pub apply: ::std::option::Option<
        unsafe extern "C" fn(
            context: *mut ::std::os::raw::c_void,
            state: *mut ::std::os::raw::c_void,
            view: *const sampler_stage_view,
        ) -> bool,
    >,
    pub create_state: ::std::option::Option<
        unsafe extern "C" fn(
            context: *mut ::std::os::raw::c_void,
            original: *const ::std::os::raw::c_void,
            state: *mut *mut ::std::os::raw::c_void,
        ) -> bool,
    >,
    pub destroy_state: ::std::option::Option<
        unsafe extern "C" fn(
            context: *mut ::std::os::raw::c_void,
            state: *mut ::std::os::raw::c_void,
        ),
    >,
    pub accept: ::std::option::Option<
        unsafe extern "C" fn(
            context: *mut ::std::os::raw::c_void,
            state: *mut ::std::os::raw::c_void,
            tokens: *const sampler_token,
            count: usize,
            is_prompt: bool,
        ),
    >,
    pub rewind: ::std::option::Option<
        unsafe extern "C" fn(
            context: *mut ::std::os::raw::c_void,
            state: *mut ::std::os::raw::c_void,
            history_length: usize,
        ),
    >,
}
impl Default for sampler_stage_def {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn sampler_chain_add_custom_stage(
        chain: *mut sampler_chain,
        position: usize,
        def: *const sampler_stage_def,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_chain_stage_count(chain: *const sampler_chain) -> usize;
}
extern "C" {
    pub fn sampler_chain_stage_name(
        chain: *const sampler_chain,
        index: usize,
    ) -> *const ::std::os::raw::c_char;
}
extern "C" {
    pub fn sampler_chain_warning_count(chain: *const sampler_chain) -> usize;
}
extern "C" {
    pub fn sampler_chain_warning(
        chain: *const sampler_chain,
        index: usize,
    ) -> *const ::std::os::raw::c_char;
}
pub const SAMPLER_STAGE_NONE: sampler_stage_role = 0;
pub const SAMPLER_STAGE_BAN: sampler_stage_role = 1;
pub const SAMPLER_STAGE_PENALTY: sampler_stage_role = 2;
pub const SAMPLER_STAGE_FILTER: sampler_stage_role = 3;
pub const SAMPLER_STAGE_TEMPERATURE: sampler_stage_role = 4;
pub const SAMPLER_STAGE_ADAPTIVE: sampler_stage_role = 5;
pub const SAMPLER_STAGE_CUSTOM: sampler_stage_role = 6;
pub type sampler_stage_role = ::std::os::raw::c_uint;
extern "C" {
    pub fn sampler_chain_stage_role(
        chain: *const sampler_chain,
        index: usize,
    ) -> sampler_stage_role;
}
extern "C" {
    pub fn sampler_stage_role_of(name: *const ::std::os::raw::c_char) -> sampler_stage_role;
}
extern "C" {
    pub fn sampler_chain_settings(chain: *const sampler_chain) -> *const sampler_settings;
}
extern "C" {
    pub fn sampler_chain_isa(chain: *const sampler_chain) -> *const ::std::os::raw::c_char;
}
extern "C" {
    pub fn sampler_chain_explain(
        chain: *const sampler_chain,
        buffer: *mut ::std::os::raw::c_char,
        capacity: usize,
    ) -> usize;
}
pub const SAMPLER_VALUE_NULL: sampler_value_type = 0;
pub const SAMPLER_VALUE_FLAG: sampler_value_type = 1;
pub const SAMPLER_VALUE_INTEGER: sampler_value_type = 2;
pub const SAMPLER_VALUE_NUMBER: sampler_value_type = 3;
pub const SAMPLER_VALUE_STRING: sampler_value_type = 4;
pub const SAMPLER_VALUE_LIST: sampler_value_type = 5;
pub const SAMPLER_VALUE_OBJECT: sampler_value_type = 6;
pub const SAMPLER_VALUE_OTHER: sampler_value_type = 7;
pub type sampler_value_type = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_value {
    pub type_: sampler_value_type,
    pub key: *const ::std::os::raw::c_char,
    pub integer: i64,
    pub number: f64,
    pub text: *const ::std::os::raw::c_char,
    pub length: usize,
    pub handle: *mut ::std::os::raw::c_void,
}
impl Default for sampler_value {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type sampler_tree_reader = ::std::option::Option<
    unsafe extern "C" fn(
        context: *mut ::std::os::raw::c_void,
        handle: *mut ::std::os::raw::c_void,
        index: usize,
        item: *mut sampler_value,
    ) -> bool,
>;
extern "C" {
    pub fn sampler_settings_from_tree(
        reader: sampler_tree_reader,
        context: *mut ::std::os::raw::c_void,
        handle: *mut ::std::os::raw::c_void,
        allocator: *const sampler_allocator,
        settings: *mut *mut sampler_settings,
        error: *mut sampler_error,
    ) -> sampler_status;
}
pub const SAMPLER_LOOP_PATTERN: sampler_loop_rule = 1;
pub const SAMPLER_LOOP_CONSECUTIVE: sampler_loop_rule = 2;
pub const SAMPLER_LOOP_NGRAM: sampler_loop_rule = 3;
pub const SAMPLER_LOOP_AUTO: sampler_loop_rule = 4;
pub type sampler_loop_rule = ::std::os::raw::c_uint;
pub const SAMPLER_LOOP_KIND_REPEAT: sampler_loop_kind = 0;
pub const SAMPLER_LOOP_KIND_PARAPHRASE: sampler_loop_kind = 1;
pub const SAMPLER_LOOP_KIND_WORD_SALAD: sampler_loop_kind = 2;
pub const SAMPLER_LOOP_KIND_GARBAGE: sampler_loop_kind = 3;
pub type sampler_loop_kind = ::std::os::raw::c_uint;
pub const SAMPLER_LOOP_REPORTED: sampler_loop_action = 0;
pub const SAMPLER_LOOP_STOPPED: sampler_loop_action = 1;
pub const SAMPLER_LOOP_ESCAPED: sampler_loop_action = 2;
pub const SAMPLER_LOOP_CLOSED_THOUGHT: sampler_loop_action = 3;
pub type sampler_loop_action = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_loop {
    pub start: usize,
    pub period: usize,
    pub count: usize,
    pub keep: usize,
    pub found_at: usize,
    pub rule: sampler_loop_rule,
    pub exact: bool,
    pub kind: sampler_loop_kind,
    pub span: sampler_span,
    pub action: sampler_loop_action,
    pub resumed_at: usize,
    pub start_byte: u64,
    pub keep_byte: u64,
    pub found_byte: u64,
    pub evidence: u32,
    pub score: i32,
}
impl Default for sampler_loop {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn sampler_loop_kind_name(kind: sampler_loop_kind) -> *const ::std::os::raw::c_char;
}
extern "C" {
    pub fn sampler_loop_action_name(action: sampler_loop_action) -> *const ::std::os::raw::c_char;
}
pub const SAMPLER_EVIDENCE_VERBATIM: sampler_evidence = 1;
pub const SAMPLER_EVIDENCE_NUMBERED: sampler_evidence = 2;
pub const SAMPLER_EVIDENCE_PHRASES: sampler_evidence = 4;
pub const SAMPLER_EVIDENCE_BLANKS: sampler_evidence = 8;
pub const SAMPLER_EVIDENCE_SCORE: sampler_evidence = 256;
pub const SAMPLER_EVIDENCE_LENGTH: sampler_evidence = 512;
pub const SAMPLER_EVIDENCE_RARE_WORDS: sampler_evidence = 1024;
pub const SAMPLER_EVIDENCE_MIXED_SCRIPTS: sampler_evidence = 2048;
pub const SAMPLER_EVIDENCE_FEW_COPIES: sampler_evidence = 65536;
pub const SAMPLER_EVIDENCE_USES_PROMPT: sampler_evidence = 131072;
pub const SAMPLER_EVIDENCE_ASKED_FOR: sampler_evidence = 262144;
pub const SAMPLER_EVIDENCE_PATIENCE: sampler_evidence = 524288;
pub const SAMPLER_EVIDENCE_CHANGING: sampler_evidence = 1048576;
pub type sampler_evidence = ::std::os::raw::c_uint;
extern "C" {
    pub fn sampler_create(
        chain: *const sampler_chain,
        seed: u64,
        sampler: *mut *mut sampler_state,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_get_chain(sampler: *const sampler_state) -> *const sampler_chain;
}
extern "C" {
    pub fn sampler_reserve(
        sampler: *mut sampler_state,
        history_length: usize,
        error: *mut sampler_error,
    ) -> sampler_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_workspace {
    _unused: [u8; 0],
}
extern "C" {
    pub fn sampler_workspace_create(
        vocab: *const sampler_vocab,
        workspace: *mut *mut sampler_workspace,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_workspace_destroy(workspace: *mut sampler_workspace);
}
extern "C" {
    pub fn sampler_use_workspace(
        sampler: *mut sampler_state,
        workspace: *mut sampler_workspace,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_chain_memory(
        chain: *const sampler_chain,
        history_length: usize,
        scratch: *const sampler_allocator,
        sampler_bytes: *mut usize,
        workspace_bytes: *mut usize,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_accept(
        sampler: *mut sampler_state,
        token: sampler_token,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_history(sampler: *const sampler_state) -> *const sampler_token;
}
extern "C" {
    pub fn sampler_history_length(sampler: *const sampler_state) -> usize;
}
extern "C" {
    pub fn sampler_output_length(sampler: *const sampler_state) -> usize;
}
extern "C" {
    pub fn sampler_rewind(
        sampler: *mut sampler_state,
        count: usize,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_clone(
        sampler: *const sampler_state,
        clone: *mut *mut sampler_state,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_copy(
        to: *mut sampler_state,
        from: *const sampler_state,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_reseed(
        sampler: *mut sampler_state,
        seed: u64,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_set_chain(
        sampler: *mut sampler_state,
        chain: *const sampler_chain,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_text_length(sampler: *const sampler_state) -> usize;
}
extern "C" {
    pub fn sampler_read_text(
        sampler: *const sampler_state,
        offset: usize,
        buffer: *mut ::std::os::raw::c_char,
        capacity: usize,
    ) -> usize;
}
extern "C" {
    pub fn sampler_safe_tokens(sampler: *const sampler_state) -> usize;
}
extern "C" {
    pub fn sampler_text_offset(sampler: *const sampler_state, index: usize) -> usize;
}
extern "C" {
    pub fn sampler_token_is_hidden(sampler: *const sampler_state, index: usize) -> bool;
}
extern "C" {
    pub fn sampler_snapshot(
        sampler: *const sampler_state,
        buffer: *mut ::std::os::raw::c_void,
        capacity: usize,
        size: *mut usize,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_restore(
        vocab: *const sampler_vocab,
        snapshot: *const ::std::os::raw::c_void,
        size: usize,
        chain: *mut *mut sampler_chain,
        sampler: *mut *mut sampler_state,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_loop_report(sampler: *const sampler_state) -> *const sampler_loop;
}
extern "C" {
    pub fn sampler_loop_count(sampler: *const sampler_state) -> usize;
}
extern "C" {
    pub fn sampler_loop_at(sampler: *const sampler_state, index: usize) -> *const sampler_loop;
}
extern "C" {
    pub fn sampler_escape_count(sampler: *const sampler_state) -> usize;
}
extern "C" {
    pub fn sampler_escape_at(sampler: *const sampler_state, index: usize) -> *const sampler_loop;
}
extern "C" {
    pub fn sampler_rewind_loop(
        sampler: *mut sampler_state,
        count: *mut usize,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_chain_has_markers(chain: *const sampler_chain) -> bool;
}
extern "C" {
    pub fn sampler_open_span(sampler: *const sampler_state) -> sampler_span;
}
extern "C" {
    pub fn sampler_span_tokens(sampler: *const sampler_state, span: sampler_span) -> usize;
}
extern "C" {
    pub fn sampler_span_count(sampler: *const sampler_state) -> usize;
}
extern "C" {
    pub fn sampler_span_at(sampler: *const sampler_state, index: usize) -> sampler_span;
}
extern "C" {
    pub fn sampler_read_span(
        sampler: *const sampler_state,
        index: usize,
        offset: usize,
        buffer: *mut ::std::os::raw::c_char,
        capacity: usize,
    ) -> usize;
}
extern "C" {
    pub fn sampler_close_thought(
        sampler: *mut sampler_state,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_sample(
        sampler: *mut sampler_state,
        row: *const sampler_row,
        token: *mut sampler_token,
        error: *mut sampler_error,
    ) -> sampler_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_logprobs {
    pub struct_size: usize,
    pub top_capacity: usize,
    pub top_ids: *mut sampler_token,
    pub top_logprobs: *mut f64,
    pub top_count: usize,
    pub token_logprob: f64,
    pub scored_ids: *const sampler_token,
    pub scored_count: usize,
    pub scored_logprobs: *mut f64,
    pub scored_ranks: *mut usize,
}
impl Default for sampler_logprobs {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_details {
    pub struct_size: usize,
    pub raw_logprobs: *mut sampler_logprobs,
    pub final_logprobs: *mut sampler_logprobs,
    pub probabilities: *mut f32,
    pub probability_count: usize,
    pub kept: *mut usize,
    pub kept_count: usize,
    pub final_mask: *mut u32,
    pub final_mask_words: usize,
}
impl Default for sampler_details {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn sampler_sample_details(
        sampler: *mut sampler_state,
        row: *const sampler_row,
        details: *const sampler_details,
        token: *mut sampler_token,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_score(
        sampler: *mut sampler_state,
        row: *const sampler_row,
        raw_logprobs: *mut sampler_logprobs,
        error: *mut sampler_error,
    ) -> sampler_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_batch {
    pub struct_size: usize,
    pub samplers: *const *mut sampler_state,
    pub count: usize,
    pub first_row: *const sampler_row,
    pub row_stride: usize,
    pub mask_stride: usize,
    pub workspace: *mut sampler_workspace,
    pub skip_finished: bool,
    pub details: *const *const sampler_details,
}
impl Default for sampler_batch {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn sampler_sample_batch(
        batch: *const sampler_batch,
        tokens: *mut sampler_token,
        row_errors: *mut sampler_error,
        error: *mut sampler_error,
    ) -> sampler_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_draft {
    pub struct_size: usize,
    pub tokens: *const sampler_token,
    pub count: usize,
    pub rows: *const sampler_row,
    pub probabilities: *const *const f32,
}
impl Default for sampler_draft {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn sampler_propose(
        sampler: *mut sampler_state,
        draft_cost: f64,
        tokens: *mut sampler_token,
        capacity: usize,
        count: *mut usize,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_speculate(
        sampler: *mut sampler_state,
        draft: *const sampler_draft,
        tokens: *mut sampler_token,
        count: *mut usize,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_sync(
        sampler: *mut sampler_state,
        start: usize,
        tokens: *const sampler_token,
        count: usize,
        error: *mut sampler_error,
    ) -> sampler_status;
}
pub const SAMPLER_EDIT_LISTED: sampler_edit_mode = 0;
pub const SAMPLER_EDIT_ALLOW: sampler_edit_mode = 1;
pub const SAMPLER_EDIT_FORCE: sampler_edit_mode = 2;
pub type sampler_edit_mode = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_edits {
    pub count: usize,
    pub ids: *const sampler_token,
    pub before: *const f32,
    pub repetition: *const f32,
    pub after: *const f32,
    pub mode: sampler_edit_mode,
}
impl Default for sampler_edits {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn sampler_get_edits(
        sampler: *mut sampler_state,
        edits: *mut *const sampler_edits,
        error: *mut sampler_error,
    ) -> sampler_status;
}
pub const SAMPLER_ROLE_USER: sampler_role = 0;
pub const SAMPLER_ROLE_ASSISTANT: sampler_role = 1;
pub const SAMPLER_ROLE_SYSTEM: sampler_role = 2;
pub const SAMPLER_ROLE_TOOL: sampler_role = 3;
pub type sampler_role = ::std::os::raw::c_uint;
pub const SAMPLER_PATIENCE_NORMAL: sampler_patience = 0;
pub const SAMPLER_PATIENCE_SHORT: sampler_patience = 1;
pub const SAMPLER_PATIENCE_LONG: sampler_patience = 2;
pub type sampler_patience = ::std::os::raw::c_uint;
pub const SAMPLER_TEXT_HIDE: sampler_text_action = 0;
pub const SAMPLER_TEXT_STOP: sampler_text_action = 1;
pub const SAMPLER_TEXT_REPORT: sampler_text_action = 2;
pub const SAMPLER_TEXT_IGNORE: sampler_text_action = 3;
pub type sampler_text_action = ::std::os::raw::c_uint;
pub const SAMPLER_TEXT_FIND_STUCK: sampler_text_option = 1;
pub const SAMPLER_TEXT_OFFSETS_ONLY: sampler_text_option = 2;
pub type sampler_text_option = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_text_detector_def {
    pub struct_size: usize,
    pub action: sampler_text_action,
    pub patience: sampler_patience,
    pub options: u32,
    pub allocator: *const sampler_allocator,
}
impl Default for sampler_text_detector_def {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_text_detector {
    _unused: [u8; 0],
}
extern "C" {
    pub fn sampler_text_detector_create(
        def: *const sampler_text_detector_def,
        detector: *mut *mut sampler_text_detector,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_text_detector_clone(
        detector: *const sampler_text_detector,
        clone: *mut *mut sampler_text_detector,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_text_detector_destroy(detector: *mut sampler_text_detector);
}
extern "C" {
    pub fn sampler_text_detector_reset(detector: *mut sampler_text_detector);
}
extern "C" {
    pub fn sampler_text_detector_begin_message(
        detector: *mut sampler_text_detector,
        role: sampler_role,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_text_detector_add_text(
        detector: *mut sampler_text_detector,
        span: sampler_span,
        text: *const ::std::os::raw::c_char,
        length: usize,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_text_detector_stuck_at(detector: *const sampler_text_detector) -> usize;
}
extern "C" {
    pub fn sampler_text_detector_is_stuck(detector: *const sampler_text_detector) -> bool;
}
extern "C" {
    pub fn sampler_text_detector_feed(
        detector: *mut sampler_text_detector,
        span: sampler_span,
        text: *const ::std::os::raw::c_char,
        length: usize,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_text_detector_finish(
        detector: *mut sampler_text_detector,
        was_cut: bool,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_text_detector_stopped(
        detector: *const sampler_text_detector,
    ) -> *const sampler_loop;
}
extern "C" {
    pub fn sampler_text_detector_resume(detector: *mut sampler_text_detector);
}
extern "C" {
    pub fn sampler_text_detector_safe_length(detector: *const sampler_text_detector) -> usize;
}
extern "C" {
    pub fn sampler_text_detector_take(
        detector: *mut sampler_text_detector,
        span: *mut sampler_span,
        length: *mut usize,
    ) -> *const ::std::os::raw::c_char;
}
extern "C" {
    pub fn sampler_text_detector_loop_count(detector: *const sampler_text_detector) -> usize;
}
extern "C" {
    pub fn sampler_text_detector_loop_at(
        detector: *const sampler_text_detector,
        index: usize,
    ) -> *const sampler_loop;
}
extern "C" {
    pub fn sampler_text_detector_score(detector: *const sampler_text_detector) -> i32;
}
extern "C" {
    pub fn sampler_text_detector_evidence(detector: *const sampler_text_detector) -> u32;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sampler_detector {
    _unused: [u8; 0],
}
extern "C" {
    pub fn sampler_detector_create(
        chain: *const sampler_chain,
        detector: *mut *mut sampler_detector,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_detector_clone(
        detector: *const sampler_detector,
        clone: *mut *mut sampler_detector,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_detector_destroy(detector: *mut sampler_detector);
}
extern "C" {
    pub fn sampler_detector_set_prompt(
        detector: *mut sampler_detector,
        tokens: *const sampler_token,
        count: usize,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_detector_accept(
        detector: *mut sampler_detector,
        token: sampler_token,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_detector_rewind(
        detector: *mut sampler_detector,
        count: usize,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_detector_reset(
        detector: *mut sampler_detector,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_detector_report(detector: *const sampler_detector) -> *const sampler_loop;
}
extern "C" {
    pub fn sampler_detector_score(detector: *const sampler_detector) -> i32;
}
extern "C" {
    pub fn sampler_detector_evidence(detector: *const sampler_detector) -> u32;
}
extern "C" {
    pub fn sampler_detector_scan(
        detector: *mut sampler_detector,
        tokens: *const sampler_token,
        count: usize,
        loop_: *mut *const sampler_loop,
        error: *mut sampler_error,
    ) -> sampler_status;
}
extern "C" {
    pub fn sampler_vocab_from_tokenizer_json(
        text: *const ::std::os::raw::c_char,
        length: usize,
        def: *const sampler_vocab_def,
        vocab: *mut *mut sampler_vocab,
        error: *mut sampler_error,
    ) -> sampler_status;
}
