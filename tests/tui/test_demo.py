"""Tests of `--play` and `--loop`."""

import gc
import tracemalloc

from asciikmeans.tui.actions import demo
from tests.support.drivers import PlayerDriver, create_lesson_driver, wait_until_idle
from tests.support.terminal import PseudoTerminal


def run_demo_until(driver, condition):
    """Advance the demo on a simulated clock until `condition()` is true, and return the time."""
    player, now = driver.player, 0.0
    while not condition():
        now = max(now, player.playback.next_step_time or 0, player.demo.next_advance_time or 0)
        player.playback.advance_if_due(now, player.view.runs)
        demo.advance_demo(player, now)
        player.scheduler.wait_for_next_job()
    return now


def test_loop_generates_new_grids_in_constant_memory():
    driver, seeds, memory_sizes = PlayerDriver("grid"), [0], []
    demo.start_demo(driver.player, autoplay=True, should_loop=True, now=0)

    def has_new_seed():
        return driver.player.run.dataset.seed != seeds[-1]

    tracemalloc.start()
    for _ in range(2):
        for _ in range(25):
            run_demo_until(driver, has_new_seed)
            seeds.append(driver.player.run.dataset.seed)
            assert "step 0" in driver.screen_text
        gc.collect()
        memory_sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert len(set(seeds)) > 40
    assert memory_sizes[1] - memory_sizes[0] < 100_000


def test_lesson_advances_at_reading_speed_and_restarts():
    driver = create_lesson_driver("by-hand")
    cursor, delays = driver.player.lesson_cursor, {}
    demo.start_demo(driver.player, autoplay=True, should_loop=True, now=0)
    for _ in range(10):
        demo.advance_demo(driver.player, now := driver.player.demo.next_advance_time or 0)
        delays[len(cursor.stop.caption)] = driver.player.demo.next_advance_time - now
    assert cursor.scene.title == "Recap"
    assert 8 < delays[max(delays)] > 2 * delays[min(delays)] - 1
    demo.advance_demo(driver.player, driver.player.demo.next_advance_time)
    assert (cursor.scene_index, cursor.stop_index) == (0, 0)


def test_any_key_stops_demo():
    for key in ("p", "t", "right"):
        driver = PlayerDriver()
        demo.start_demo(driver.player, autoplay=True, should_loop=True, now=1e12)
        assert "Any key" in driver.screen_text
        wait_until_idle(driver.press_keys(key).player)
        assert driver.player.playback.next_step_time is None
        assert not driver.player.demo.should_loop


def test_demo_loops_in_terminal():
    with PseudoTerminal("rectangle", "--play", "--loop") as terminal:
        terminal.wait_for_text("Converged").wait_for_text("step 0").wait_for_text("step 1")
