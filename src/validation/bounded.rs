//! Numbers with a checked range.

/// Defines a number that is checked when it is read, from YAML or from the command line.
macro_rules! bounded {
    ($(#[$doc:meta])* $name:ident: $number:ty = $min:expr => $max:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd, serde::Serialize)]
        pub struct $name($number);

        impl $name {
            /// For constants. A user's value goes through `try_from`.
            #[allow(dead_code, reason = "not every quantity has a constant")]
            pub(crate) const fn new(value: $number) -> Self {
                assert!($min as f64 <= value as f64 && value <= $max);
                Self(value)
            }

            /// The plain number.
            pub const fn get(self) -> $number {
                self.0
            }

            fn create_range_error(actual: impl std::fmt::Display) -> $crate::validation::Error {
                let kind = if stringify!($number) == "f64" { "number" } else { "whole number" };
                let (min, max): ($number, $number) = ($min, $max);
                $crate::validation::Error::Input(format!("{actual} is not allowed; give a {kind} from {min} to {max}"))
            }
        }

        impl TryFrom<$number> for $name {
            type Error = $crate::validation::Error;

            fn try_from(value: $number) -> $crate::validation::Result<Self> {
                if ($min..=$max).contains(&value) { Ok(Self(value)) } else { Err(Self::create_range_error(value)) }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::validation::Error;

            fn from_str(text: &str) -> $crate::validation::Result<Self> {
                text.trim().parse::<$number>().map_err(|_| Self::create_range_error(format_args!("`{text}`")))?.try_into()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.fmt(out)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
                struct Number;

                impl serde::de::Visitor<'_> for Number {
                    type Value = $crate::validation::Result<$name>;

                    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                        write!(out, "a number from {} to {}", $min, $max)
                    }

                    fn visit_f64<E>(self, value: f64) -> Result<Self::Value, E> {
                        let exact = value as $number as f64 == value;
                        Ok(if exact { (value as $number).try_into() } else { Err($name::create_range_error(value)) })
                    }

                    fn visit_i64<E: serde::de::Error>(self, value: i64) -> Result<Self::Value, E> {
                        self.visit_f64(value as f64)
                    }

                    fn visit_u64<E: serde::de::Error>(self, value: u64) -> Result<Self::Value, E> {
                        self.visit_f64(value as f64)
                    }

                    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
                        Ok(text.parse())
                    }
                }

                source.deserialize_any(Number)?.map_err(serde::de::Error::custom)
            }
        }
    };
}

pub(crate) use bounded;

bounded!(
    /// A probability, or a part of a whole.
    Fraction: f64 = 0.0 => 1.0
);
bounded!(
    /// A duration in steps of 100 ms.
    Steps: u32 = 1 => 1_000_000
);
