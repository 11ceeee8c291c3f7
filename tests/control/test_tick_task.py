import time

from stoveops.audit.models import AuditEntry
from stoveops.control import chores, equipment, modes, tick
from stoveops.control.intake import receive
from stoveops.control.loop.orders import Mode
from stoveops.control.models import AdviceRecord, Command, ControlLoop
from stoveops.plant.ingest import store_samples
from stoveops.simulator.faults import Fault, FaultKind


def test_a_repeated_task_or_sample_changes_nothing(rig):
    before = ControlLoop.objects.values("sequence", "time_ms").get()
    tick.run_tick(rig.battery.pk)
    receive(rig.battery, [rig.sample])
    assert ControlLoop.objects.values("sequence", "time_ms").get() == before


def test_a_restarted_worker_takes_up_the_samples_whose_tasks_were_lost(rig):
    before = AdviceRecord.objects.filter(stove=rig.stove).count()
    store_samples(rig.battery, [rig.plant.step() for _ in range(5)])
    equipment.loaded.clear()
    rig.feed()
    assert AdviceRecord.objects.filter(stove=rig.stove).count() == before + 6
    assert rig.panel["stoves"][rig.name]["finding"]["advice"]["expert"]["able"]


def test_a_late_tick_sheds_those_before_it_and_says_so(rig, caplog):
    store_samples(rig.battery, [rig.plant.step() for _ in range(3)])
    tick.run_tick(rig.battery.pk, queued_at=time.time())
    assert not rig.panel["overloaded"]  # a list of samples is no overload

    store_samples(rig.battery, [rig.plant.step() for _ in range(3)])
    assert len(tick.run_tick(rig.battery.pk, queued_at=time.time() - 7).samples) == 3
    assert rig.panel["overloaded"]
    assert ControlLoop.objects.get().shed_ticks == 2
    assert "stale ones are being shed" in caplog.text


def test_a_failing_chore_does_not_stop_the_next(rig, settings, caplog):
    settings.CHORES = ["builtins.len", "stoveops.control.equipment.equipment_of"]
    equipment.loaded.clear()
    chores.do_chores(rig.battery.pk)
    assert "builtins.len failed" in caplog.text
    assert rig.battery.pk in equipment.loaded


def test_a_mode_change_during_a_tick_wins(rig, supervisor, monkeypatch):
    rig.enable_writes()
    rig.upset(by=4)
    modes.start_auto(rig.stove, supervisor, 10, (20, 95))
    advance = tick.advance

    def interrupted(*args, **options):
        monkeypatch.setattr(tick, "advance", advance)
        outcomes = advance(*args, **options)
        assert outcomes[rig.name].write
        modes.set_mode(rig.stove, Mode.OFF, supervisor)
        return outcomes

    monkeypatch.setattr(tick, "advance", interrupted)
    rig.feed()
    assert not Command.objects.exists()
    assert rig.panel["time"] == rig.sample.time


def test_with_no_model_a_meter_fault_holds_the_valve_and_says_so(rig):
    rig.plant.inject(Fault(FaultKind.DEAD, rig.name, "gas_flow"))
    rig.feed(20)
    stove = rig.panel["stoves"][rig.name]
    assert stove["finding"]["controller"] is None
    assert "gas_flow" in stove["finding"]["suspect"]
    assert "holding" in stove["finding"]["reason"]
    assert stove["recommendation"] is None
    assert "valves hold" in AuditEntry.objects.get(action="failover").summary


def test_a_quiet_tick_makes_few_queries(rig, django_assert_max_num_queries):
    store_samples(rig.battery, [rig.plant.step()])
    with django_assert_max_num_queries(14):
        tick.run_tick(rig.battery.pk)


def test_a_sample_that_breaks_the_loop_ends_auto_and_is_passed(rig, supervisor, monkeypatch):
    rig.enable_writes()
    modes.start_auto(rig.stove, supervisor, 10, (20, 95))
    with monkeypatch.context() as broken:
        broken.setattr(tick, "advance", lambda *args, **options: 1 / 0)
        rig.feed()
    assert rig.control.mode == "advisory"
    rig.feed()
    assert rig.panel["stoves"][rig.name]["finding"]["time_ms"] == rig.panel["time_ms"]
