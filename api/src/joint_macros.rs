//! Macros that declare the kinds of joint.

/// Declares the def of one kind. Each field names its place in the engine's `JointSpec`.
macro_rules! joint_def {
    (
        $(#[$meta:meta])*
        pub struct $name:ident as $kind:ident {
            $($(#[$doc:meta])* $field:ident: $type:ty = $default:expr => [$($place:tt)+];)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        #[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(default = "crate::wire::Blank::blank"))]
        pub struct $name {
            /// The bodies, the frames and what else every joint has.
            pub common: JointCommon,
            $($(#[$doc])* #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))] pub $field: $type,)*
        }

        impl $name {
            /// A joint with each frame at its body's origin, until [`frame_a`](Self::frame_a) and
            /// [`frame_b`](Self::frame_b) move them.
            pub fn local(a: BodyId, b: BodyId) -> Self {
                Self { common: JointCommon::between(a, b), $($field: $default,)* }
            }

            #[allow(dead_code)]
            pub(crate) fn mounted(a: BodyId, b: BodyId, frames: [JointFrame; 2]) -> Self {
                let mut def = Self::local(a, b);
                def.common.frames = frames;
                def
            }

            #[allow(unused_mut, clippy::clone_on_copy)]
            pub(crate) fn spec(&self) -> JointSpec<D> {
                let mut spec = self.common.spec(JointKind::$kind);
                $(spec.$($place)+ = Engine::of(self.$field.clone());)*
                spec
            }

            #[allow(clippy::clone_on_copy)]
            pub(crate) fn of(spec: &JointSpec<D>) -> Self {
                Self { common: JointCommon::of(spec), $($field: spec.$($place)+.clone().exact(),)* }
            }
        }

        #[cfg(feature = "serde")]
        impl crate::wire::Blank for $name {
            fn blank() -> Self {
                Self { common: JointCommon::unjoined(), $($field: $default,)* }
            }
        }

        serialize_def!($name { common: JointCommon = JointCommon::unjoined() $(, $field: $type = $default)* });
        common_setters!($name, |def| def.common);

        impl From<$name> for JointDef {
            fn from(def: $name) -> Self {
                Self::$kind(def)
            }
        }

        impl From<&$name> for JointDef {
            fn from(def: &$name) -> Self {
                Self::$kind(def.clone())
            }
        }
    };
}

/// Declares chained setters, each of which runs a statement on `def`.
macro_rules! setters {
    ($name:ident, |$def:ident| $($(#[$doc:meta])* $setter:ident($($argument:ident: $type:ty),*) $body:block)*) => {
        impl $name {
            $(
                $(#[$doc])*
                #[must_use]
                pub fn $setter(self, $($argument: $type),*) -> Self {
                    let mut $def = self;
                    $body;
                    $def
                }
            )*
        }
    };
}

/// The setters that every joint def has.
macro_rules! common_setters {
    ($name:ident, |$def:ident| $common:expr) => {
        setters! { $name, |$def|
            /// Joins other bodies.
            bodies(a: BodyId, b: BodyId) { $common.bodies = [a, b] }
            /// The joint's frame on body a, in that body's frame.
            frame_a(position: impl IntoVector, rotation: impl IntoRotation) {
                $common.frames[0] = JointFrame::local(position, rotation)
            }
            /// The joint's frame on body b, in that body's frame.
            frame_b(position: impl IntoVector, rotation: impl IntoRotation) {
                $common.frames[1] = JointFrame::local(position, rotation)
            }
            /// Whether the two bodies still collide. By default they do not.
            collide(collide: bool) { $common.collide = collide }
            /// Whether it holds, as by default. A disabled joint keeps its id and settings, and lets its bodies collide.
            enabled(enabled: bool) { $common.enabled = enabled }
            /// The force beyond which the joint is removed.
            break_force(force: f32) { $common.break_force = Some(force) }
            /// The torque beyond which the joint is removed.
            break_torque(torque: f32) { $common.break_torque = Some(torque) }
            /// The force beyond which the joint slips.
            max_force(force: f32) { $common.max_force = Some(force) }
            /// The torque beyond which the joint slips.
            max_torque(torque: f32) { $common.max_torque = Some(torque) }
            /// The cap on the speed at which an error is corrected, in length or radians a second.
            max_correction_speed(speed: f32) { $common.max_correction_speed = Some(speed) }
            /// Makes what the joint locks and limits a spring on its two bodies. By default that is rigid.
            stiffness(hertz: f32, damping_ratio: f32) { $common.stiffness = Some([hertz, damping_ratio]) }
            /// A number of the game's own, which events repeat.
            user_data(user_data: u64) { $common.user_data = user_data }
        }
    };
}

/// The setters for limits on one freedom, a spring on that too, and a motor on a second, or the same.
macro_rules! freedom_setters {
    ($name:ident, $limited:ident, $driven:ident) => {
        setters! { $name, |def|
            #[doc = concat!("Keeps the ", stringify!($limited), " from `low` to `high`.")]
            limits(low: f32, high: f32) { def.$limited.limits = Some([low, high]) }
            #[doc = concat!("Drives the ", stringify!($driven), " at a speed, with at most this force or torque.")]
            motor(speed: f32, max_effort: f32) { def.$driven.motor = Some(Motor::new(speed, max_effort)) }
            /// Resists motion with this force or torque. It is a motor of speed zero, and replaces any other.
            friction(max_effort: f32) { def.$driven.motor = Some(Motor::new(0.0, max_effort)) }
            #[doc = concat!("Pulls the ", stringify!($limited), " toward its target with a spring of this frequency.")]
            spring(hertz: f32, damping_ratio: f32) { def.$limited.spring = Some(Spring::hertz(hertz, damping_ratio)) }
            #[doc = concat!("Drives the ", stringify!($limited), " to a target and holds it there, with at most this force or torque.")]
            drive_to(target: f32, max_effort: f32) { def.$limited = def.$limited.drive_to(target, max_effort) }
            /// A spring in force units: per unit of stretch, and per unit of speed.
            spring_constants(stiffness: f32, damping: f32) {
                def.$limited.spring = Some(Spring::constants(stiffness, damping))
            }
        }
    };
}

/// Declares `JointDef` over the kinds of a dimension.
macro_rules! joint_kinds {
    ($($kind:ident($def:ident)),* $(,)?) => {
        /// A joint of any kind. Every kind's def converts into it.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
        pub enum JointDef {
            $(#[doc = concat!("See [`", stringify!($def), "`].")] $kind($def),)*
            /// See [`FilterDef`].
            Filter(FilterDef),
        }

        impl JointDef {
            /// What every kind has.
            pub fn common(&self) -> &JointCommon {
                match self {
                    $(Self::$kind(def) => &def.common,)*
                    Self::Filter(def) => &def.common,
                }
            }

            /// What every kind has, to change.
            pub fn common_mut(&mut self) -> &mut JointCommon {
                match self {
                    $(Self::$kind(def) => &mut def.common,)*
                    Self::Filter(def) => &mut def.common,
                }
            }

            pub(crate) fn spec(&self) -> JointSpec<D> {
                match self {
                    $(Self::$kind(def) => def.spec(),)*
                    Self::Filter(def) => def.spec(),
                }
            }

            pub(crate) fn of(spec: &JointSpec<D>) -> Self {
                match spec.props.kind() {
                    $(JointKind::$kind => Self::$kind($def::of(spec)),)*
                    _ => Self::Filter(FilterDef::of(spec)),
                }
            }
        }

        common_setters!(JointDef, |def| def.common_mut());

        impl From<&JointDef> for JointDef {
            fn from(def: &JointDef) -> Self {
                def.clone()
            }
        }
    };
}
