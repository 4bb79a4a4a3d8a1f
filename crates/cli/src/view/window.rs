//! The window and its events.

use super::caption;
use super::viewer::Viewer;
use anyhow::{Result, anyhow};
use gmath::Vec2;
use softbuffer::{Context, Surface};
use std::num::NonZero;
use std::rc::Rc;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowAttributes, WindowId};

/// How far an arrow key turns, as a drag would.
const NUDGE: f32 = 0.04;

pub(super) fn connect() -> Result<EventLoop<()>> {
    EventLoop::new()
        .map_err(|_| anyhow!("there is no display to open a window on; `durer render` needs none"))
}

pub(super) fn run(
    display: EventLoop<()>,
    viewer: Viewer,
    name: &str,
    [width, height]: [u32; 2],
) -> Result<()> {
    let attributes = Window::default_attributes()
        .with_title(format!("{name} - Durer"))
        .with_inner_size(PhysicalSize::new(width, height));
    let mut app = App {
        viewer,
        attributes,
        surface: None,
        pointer: Vec2::ZERO,
        button: None,
        has_shift: false,
        outcome: Ok(()),
    };
    display.run_app(&mut app)?;
    app.outcome
}

struct App {
    viewer: Viewer,
    attributes: WindowAttributes,
    surface: Option<Surface<Rc<Window>, Rc<Window>>>,
    pointer: Vec2,
    /// The one that is held down.
    button: Option<MouseButton>,
    has_shift: bool,
    outcome: Result<()>,
}

fn failure(cause: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("the window failed: {cause}")
}

impl App {
    fn open(&mut self, display: &ActiveEventLoop) -> Result<()> {
        let window = Rc::new(display.create_window(self.attributes.clone()).map_err(failure)?);
        let context = Context::new(window.clone()).map_err(failure)?;
        self.surface = Some(Surface::new(&context, window).map_err(failure)?);
        Ok(())
    }

    fn redraw(&mut self) -> Result<()> {
        let Some(surface) = &mut self.surface else { return Ok(()) };
        let (size, scale) = (surface.window().inner_size(), surface.window().scale_factor());
        let (Some(width), Some(height)) = (NonZero::new(size.width), NonZero::new(size.height))
        else {
            return Ok(());
        };
        self.viewer.advance(size.into())?;
        surface.resize(width, height).map_err(failure)?;
        let mut buffer = surface.buffer_mut().map_err(failure)?;
        buffer.copy_from_slice(&self.viewer.pixels);
        caption::write(
            &mut buffer,
            size.width as usize,
            scale.round().max(1.0) as usize,
            &self.viewer.status(),
        );
        buffer.present().map_err(failure)
    }

    fn drag(&mut self, to: Vec2) {
        let height = self.surface.as_ref().map_or(1, |it| it.window().inner_size().height.max(1));
        let drag = (to - std::mem::replace(&mut self.pointer, to)) / height as f32;
        match self.button {
            Some(MouseButton::Left) if !self.has_shift => self.viewer.orbit().turn(drag),
            Some(_) => self.viewer.orbit().pan(drag),
            None => {}
        }
    }

    fn stop_on_failure(&mut self, display: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            display.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, display: &ActiveEventLoop) {
        let outcome = self.open(display);
        self.stop_on_failure(display, outcome);
    }

    fn window_event(&mut self, display: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => display.exit(),
            WindowEvent::RedrawRequested => {
                let outcome = self.redraw();
                self.stop_on_failure(display, outcome);
            }
            WindowEvent::ModifiersChanged(now) => self.has_shift = now.state().shift_key(),
            WindowEvent::MouseInput { state, button, .. } => {
                self.button = state.is_pressed().then_some(button)
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.drag(Vec2::new(position.x as f32, position.y as f32))
            }
            WindowEvent::MouseWheel { delta, .. } => self.viewer.orbit().zoom(match delta {
                MouseScrollDelta::LineDelta(_, lines) => lines,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 40.0,
            }),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state.is_pressed() =>
            {
                match event.logical_key.as_ref() {
                    Key::Named(NamedKey::Escape) | Key::Character("q" | "Q") => display.exit(),
                    Key::Named(NamedKey::ArrowLeft) => self.viewer.orbit().turn(-NUDGE * Vec2::X),
                    Key::Named(NamedKey::ArrowRight) => self.viewer.orbit().turn(NUDGE * Vec2::X),
                    Key::Named(NamedKey::ArrowUp) => self.viewer.orbit().turn(-NUDGE * Vec2::Y),
                    Key::Named(NamedKey::ArrowDown) => self.viewer.orbit().turn(NUDGE * Vec2::Y),
                    _ => event
                        .logical_key
                        .to_text()
                        .unwrap_or_default()
                        .chars()
                        .for_each(|it| self.viewer.press(it)),
                }
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, _: &ActiveEventLoop) {
        if let Some(surface) = self.surface.as_ref().filter(|_| self.viewer.is_busy()) {
            surface.window().request_redraw();
        }
    }
}
