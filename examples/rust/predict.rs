//! Scores each line of standard input, with the input and output of ../c/predict.c.
//!
//!     rustc --edition 2021 -O predict.rs -C link-args="$(pybplda flags --libs)"
//!     echo "a fine film" | ./predict reviews.bplda

use std::error::Error;
use std::ffi::{c_char, c_int, c_void, CStr, CString};
use std::ptr::null_mut;

type Fallible<T> = Result<T, Box<dyn Error>>;
type Handle = *mut c_void;
type Message = [c_char; 512];

const TASK_CLASSES: c_int = 1;
const TASK_LABELS: c_int = 2;
const INPUT_TOKENS: c_int = 1;
const INPUT_TEXT: c_int = 2;

#[repr(C)]
struct Results {
    best_class: *mut i32,
    labels: *mut u8,
    outputs: *mut f64,
    topic_shares: *mut f64,
    n_known: *mut f64,
}

#[rustfmt::skip]
extern "C" {
    fn bplda_load(path: *const c_char, model: *mut Handle, error: *mut Message) -> c_int;
    fn bplda_free(model: Handle);
    fn bplda_model_task(model: Handle) -> c_int;
    fn bplda_model_input(model: Handle) -> c_int;
    fn bplda_n_topics(model: Handle) -> i32;
    fn bplda_n_outputs(model: Handle) -> i32;
    fn bplda_class_name(model: Handle, output: i32, size: *mut usize) -> *const c_char;
    fn bplda_predict_text(model: Handle, text: *const u8, size: usize,
                          results: *const Results, error: *mut Message) -> c_int;
    fn bplda_predict_tokens(model: Handle, tokens: *const u8, size: usize,
                            results: *const Results, error: *mut Message) -> c_int;
    fn bplda_predict_counts(model: Handle, words: *const i32, counts: *const f32, size: usize,
                            results: *const Results, error: *mut Message) -> c_int;
}

fn call_checked(call: impl FnOnce(*mut Message) -> c_int) -> Fallible<()> {
    let mut message: Message = [0; 512];
    if call(&mut message) == 0 {
        return Ok(());
    }
    let cause = unsafe { CStr::from_ptr(message.as_ptr()) };
    Err(cause.to_string_lossy().into())
}

fn as_mut_ptr_or_null<T>(values: &mut [T]) -> *mut T {
    if values.is_empty() {
        null_mut()
    } else {
        values.as_mut_ptr()
    }
}

struct Model(Handle);

// The model is immutable, and the library keeps its scratch space in thread-local storage.
unsafe impl Send for Model {}
unsafe impl Sync for Model {}

impl Drop for Model {
    fn drop(&mut self) {
        unsafe { bplda_free(self.0) }
    }
}

impl Model {
    fn load(path: &str) -> Fallible<Model> {
        let (path, mut handle) = (CString::new(path)?, null_mut());
        call_checked(|error| unsafe { bplda_load(path.as_ptr(), &mut handle, error) })?;
        Ok(Model(handle))
    }

    /// The predicted labels, the outputs and the topic proportions.
    fn predict_line(&self, line: &str) -> Fallible<(Vec<String>, Vec<f64>, Vec<f64>)> {
        let mut proportions = vec![0.0; unsafe { bplda_n_topics(self.0) } as usize];
        let mut outputs = vec![0.0; unsafe { bplda_n_outputs(self.0) } as usize];
        let mut labels = match unsafe { bplda_model_task(self.0) } {
            TASK_CLASSES | TASK_LABELS => vec![0; outputs.len()],
            _ => vec![],
        };
        let results = Results {
            best_class: null_mut(),
            labels: as_mut_ptr_or_null(&mut labels),
            outputs: as_mut_ptr_or_null(&mut outputs),
            topic_shares: proportions.as_mut_ptr(),
            n_known: null_mut(),
        };
        self.fill_results(line, &results)?;
        let names = (0..labels.len()).filter(|&i| labels[i] != 0).map(|i| {
            let name = unsafe { CStr::from_ptr(bplda_class_name(self.0, i as i32, null_mut())) };
            name.to_string_lossy().into_owned()
        });
        Ok((names.collect(), outputs, proportions))
    }

    fn fill_results(&self, line: &str, results: &Results) -> Fallible<()> {
        match unsafe { bplda_model_input(self.0) } {
            INPUT_TEXT => call_checked(|error| unsafe {
                bplda_predict_text(self.0, line.as_ptr(), line.len(), results, error)
            }),
            INPUT_TOKENS => call_checked(|error| unsafe {
                let tokens = line.replace(' ', "\0");
                bplda_predict_tokens(self.0, tokens.as_ptr(), tokens.len(), results, error)
            }),
            _ => {
                let (mut words, mut counts) = (vec![], vec![]);
                for pair in line.split_whitespace() {
                    let (word, count) = pair.split_once(':').ok_or("Expected id:count.")?;
                    words.push(word.parse::<i32>()?);
                    counts.push(count.parse::<f32>()?);
                }
                call_checked(|error| unsafe {
                    let n = words.len();
                    bplda_predict_counts(self.0, words.as_ptr(), counts.as_ptr(), n, results, error)
                })
            }
        }
    }
}

fn join_numbers(values: &[f64]) -> String {
    let numbers: Vec<_> = values.iter().map(f64::to_string).collect();
    numbers.join(" ")
}

fn main() -> Fallible<()> {
    let path = std::env::args().nth(1);
    let model = Model::load(&path.ok_or("Usage: predict MODEL < DOCUMENTS")?)?;
    for line in std::io::stdin().lines() {
        let (labels, outputs, proportions) = model.predict_line(&line?)?;
        let labels = labels.join(",");
        println!("{labels}\t{}\t{}", join_numbers(&outputs), join_numbers(&proportions));
    }
    Ok(())
}
