//! The ways in which a kernel is given its matrices `A`, `B` and `C`.

pub const MATRICES: [&str; 3] = ["A", "B", "C"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// `T **A`.
    Rows,
    /// `T ***A`, with two rows in each plane.
    Planes,
    /// `T *A`, subscripted as `A[i * n + j]`.
    Flat,
    /// `T (*A)[w]`.
    Shaped,
    /// A pointer to a struct with a width and a flat array.
    Struct,
    /// A pointer to a struct with a table of rows.
    StructOfRows,
    /// Three flat arrays in one struct.
    Members,
}

impl Storage {
    /// Tables of rows come up most often.
    pub const ALL: [Storage; 9] = {
        use Storage::*;
        [Rows, Rows, Rows, Planes, Flat, Shaped, Struct, StructOfRows, Members]
    };

    pub fn types(self) -> &'static str {
        match self {
            Storage::Struct => "struct matrix_# { int width; @ *data; };\n",
            Storage::StructOfRows => "struct matrix_# { int width; @ **data; };\n",
            Storage::Members => "struct state_# { @ *A; int width; @ *B, *C; };\n",
            _ => "",
        }
    }

    /// Of a variable that can hold a matrix.
    pub fn declaration(self, name: &str) -> String {
        match self {
            Storage::Rows => format!("@ **{name}"),
            Storage::Planes => format!("@ ***{name}"),
            Storage::Flat | Storage::Members => format!("@ *{name}"),
            Storage::Shaped => format!("@ (*{name})[w]"),
            Storage::Struct | Storage::StructOfRows => format!("struct matrix_# *{name}"),
        }
    }

    pub fn parameters(self) -> String {
        let matrices = MATRICES.map(|name| self.declaration(name)).join(", ");
        match self {
            Storage::Members => "struct state_# *g".into(),
            Storage::Shaped => format!("int w, {matrices}"),
            _ => matrices,
        }
    }

    pub fn caller(self) -> String {
        let each = |text: &str| [0, 1, 2].map(|it| text.replace('?', &it.to_string())).join(", ");
        let (before, arguments) = match self {
            Storage::Rows => (String::new(), each("(@ **)rows[?]")),
            Storage::Planes => (String::new(), each("(@ ***)planes[?]")),
            Storage::Flat => (String::new(), each("(@ *)block[?]")),
            Storage::Shaped => (String::new(), format!("n + !n, {}", each("(void *)block[?]"))),
            Storage::Struct => (
                format!("  struct matrix_# {};\n", each("x? = {width[?], (@ *)block[?]}")),
                each("&x?"),
            ),
            Storage::StructOfRows => {
                (format!("  struct matrix_# {};\n", each("x? = {n, (@ **)rows[?]}")), each("&x?"))
            }
            Storage::Members => (
                "  struct state_# g = {(@ *)block[0], n, (@ *)block[1], (@ *)block[2]};\n".into(),
                "&g".into(),
            ),
        };
        let after = if self == Storage::Members {
            "  keep((g.A == (@ *)block[0]) + 2 * (g.B == (@ *)block[2]));\n"
        } else {
            ""
        };
        format!("{before}  kernel_#(n, m, steps, s, picks, starts, {arguments});\n{after}")
    }

    /// What holds a matrix, and can be assigned another.
    pub fn handle(self, matrix: &str) -> String {
        match self {
            Storage::Members if MATRICES.contains(&matrix) => format!("g->{matrix}"),
            _ => matrix.into(),
        }
    }

    pub fn element(self, matrix: &str, row: &str, column: &str) -> String {
        let name = self.handle(matrix);
        match self {
            Storage::Rows | Storage::Shaped => format!("{name}[{row}][{column}]"),
            Storage::Planes => format!("{name}[({row}) >> 1][({row}) & 1][{column}]"),
            Storage::Flat => format!("{name}[({row}) * n + {column}]"),
            Storage::Members => format!("{name}[({row}) * g->width + {column}]"),
            Storage::Struct => format!("{name}->data[({row}) * {name}->width + {column}]"),
            Storage::StructOfRows => format!("{name}->data[{row}][{column}]"),
        }
    }

    /// The pointer to a row, where it can be assigned another.
    pub fn row_pointer(self, matrix: &str, row: &str) -> Option<String> {
        let element = self.element(matrix, row, "");
        let has_table = matches!(self, Storage::Rows | Storage::Planes | Storage::StructOfRows);
        element.strip_suffix("[]").filter(|_| has_table).map(String::from)
    }

    /// The pointer to all the elements, where they lie in one block, and a number that it holds.
    pub fn block(self, matrix: &str) -> Option<(String, &'static str)> {
        let name = self.handle(matrix);
        match self {
            Storage::Flat => Some((name, "n * n")),
            Storage::Members => Some((name, "n * g->width")),
            Storage::Shaped => Some((format!("(&{name}[0][0])"), "n * w")),
            Storage::Struct => Some((format!("{name}->data"), "n * n")),
            _ => None,
        }
    }
}
