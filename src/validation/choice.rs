//! Enums that are parsed from case-insensitive keywords.

/// Defines an enum with one keyword for each variant, shared by YAML, JSON and the command line.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident as $what:literal { $($(#[$variant_doc:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(try_from = "String", into = "&str")]
        pub enum $name {
            $($(#[$variant_doc])* $variant),+
        }

        impl $name {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),+];

            pub(crate) const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }

            /// The following variant, wrapping around after the last.
            #[allow(dead_code, reason = "not every choice has a key in the lab")]
            pub(crate) fn next(self) -> Self {
                Self::ALL[(self as usize + 1) % Self::ALL.len()]
            }
        }

        impl TryFrom<String> for $name {
            type Error = $crate::validation::Error;

            fn try_from(text: String) -> $crate::validation::Result<Self> {
                let found = Self::ALL.iter().find(|choice| choice.as_str().eq_ignore_ascii_case(text.trim()));
                found.copied().ok_or_else(|| $crate::validation::unknown_name_error($what, &text, [$($word),+]))
            }
        }

        impl From<$name> for &'static str {
            fn from(choice: $name) -> Self {
                choice.as_str()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.pad(self.as_str())
            }
        }

        impl clap::ValueEnum for $name {
            fn value_variants<'a>() -> &'a [Self] {
                Self::ALL
            }

            fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
                Some(self.as_str().into())
            }
        }
    };
}

pub(crate) use choice;
