import attrs

from aig import Event, GameOver, ObservationTarget, Observer


@attrs.frozen
class Tick(Event):
    count: int


OVER = GameOver((1.0, 0.0))


def attached(target, seat=None, **settings):
    observer = Observer(**settings)
    target.attach(observer, seat)
    return observer


def test_iterating_drains_events_in_order():
    target = ObservationTarget()
    observer = attached(target)
    target.emit(Tick(1))
    target.emit(OVER)
    assert list(observer) == [Tick(1), OVER]
    assert list(observer) == []


def test_a_loop_that_stops_early_leaves_the_rest():
    observer = Observer()
    for count in range(3):
        observer.notify(Tick(count))
    assert next(iter(observer)) == Tick(0)
    assert list(observer) == [Tick(1), Tick(2)]


def test_an_observer_chooses_among_streams():
    target = ObservationTarget()
    games, matches = attached(target, streams=["game"]), attached(target, streams="match")
    target.emit(Tick(1))
    target.emit(OVER)
    games.listen_to("match")
    target.emit(Tick(2))
    assert list(games) == [Tick(1)]
    assert list(matches) == [OVER]


def test_an_addressed_event_reaches_its_seats_and_the_spectators():
    target = ObservationTarget()
    first, second, spectator = attached(target, 0), attached(target, 1), attached(target)
    target.emit(Tick(1), to=[1])
    target.emit(Tick(2), to=())
    target.emit(Tick(3))
    assert list(first) == [Tick(3)]
    assert list(second) == [Tick(1), Tick(3)]
    assert list(spectator) == [Tick(1), Tick(2), Tick(3)]


def test_unread_events_cost_bounded_memory():
    observer = Observer()
    for count in range(5_000):
        observer.notify(Tick(count))
    assert (len(observer), observer.dropped) == (1_024, 5_000 - 1_024)
    assert list(observer)[-1] == Tick(4_999)


def test_an_observer_may_detach_while_it_is_notified():
    class Once(Observer):
        def notify(self, event):
            super().notify(event)
            target.detach(self)

    target, once = ObservationTarget(), Once()
    target.attach(once)
    other = attached(target)
    target.emit(Tick(1))
    target.emit(Tick(2))
    assert list(once) == [Tick(1)]
    assert list(other) == [Tick(1), Tick(2)]


def test_a_seat_is_no_spectator():
    target = ObservationTarget()
    attached(target, 0)
    attached(target, streams=["match"])
    assert target.has_spectator("match")
    assert not target.has_spectator("game")
