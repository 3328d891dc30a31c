"""binding.py LIBRARY: drives a shared libweft_ecs from Python, with no C in between."""

import ctypes
import sys
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_uint32, c_uint64, c_void_p

MADE_FOR = 1000  # WEFT_VERSION_NUMBER of the headers that this follows: 0.1.0.


class Handle(ctypes.Structure):
    _fields_ = (("id", c_uint64),)


class Term(ctypes.Structure):
    _fields_ = (("kind", c_int), ("id", c_uint64), ("reserved", c_uint64))


class Value(ctypes.Structure):
    _fields_ = (("component", Handle), ("data", c_void_p), ("size", c_size_t))


Each = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)


class SystemDesc(ctypes.Structure):
    """The start of a weft_system_desc. A `_sized` call takes the rest as zero."""

    _fields_ = (
        ("name", c_char_p),
        ("stage", ctypes.c_int32),
        ("after", c_char_p * 32),
        ("before", c_char_p * 32),
        ("query", Term * 32),
        ("access", Term * 64),
        ("each", Each),
    )


SIGNATURES = {
    "weft_version_suits": (ctypes.c_bool, [c_uint32]),
    "weft_status_name": (c_char_p, [c_int]),
    "weft_world_create": (c_void_p, [c_void_p]),
    "weft_world_destroy": (None, [c_void_p]),
    "weft_component_register_plain": (Handle, [c_void_p, c_char_p, c_size_t, c_size_t]),
    "weft_zeroed": (Value, [Handle]),
    "weft_spawn": (c_uint64, [c_void_p, POINTER(Value), c_size_t]),
    "weft_get": (POINTER(c_int), [c_void_p, c_uint64, Handle, c_size_t]),
    "weft_writes": (Term, [Handle]),
    "weft_view_count": (c_size_t, [c_void_p]),
    "weft_view_row": (c_size_t, [c_void_p, c_size_t]),
    "weft_view_write": (POINTER(c_int), [c_void_p, c_size_t, c_size_t]),
    "weft_sched_create": (c_void_p, [c_void_p, c_void_p]),
    "weft_sched_destroy": (None, [c_void_p]),
    "weft_sched_add_sized": (Handle, [c_void_p, POINTER(SystemDesc), c_size_t]),
    "weft_sched_tick": (c_int, [c_void_p, c_double]),
}
INT_SIZE = ctypes.sizeof(c_int)

weft = ctypes.CDLL(sys.argv[1])
for name, (result, arguments) in SIGNATURES.items():
    getattr(weft, name).restype, getattr(weft, name).argtypes = result, arguments
if not weft.weft_version_suits(MADE_FOR):
    sys.exit("this library is not one that the binding was made for")


def count_up(_ctx: int, view: int) -> None:
    counts = weft.weft_view_write(view, 0, INT_SIZE)
    for nth in range(weft.weft_view_count(view)):
        counts[weft.weft_view_row(view, nth)] += 1


world = weft.weft_world_create(None)
sched = weft.weft_sched_create(world, None)
counter = weft.weft_component_register_plain(world, b"Counter", INT_SIZE, 0)
entity = weft.weft_spawn(world, weft.weft_zeroed(counter), 1)
system = SystemDesc(name=b"count", query=(weft.weft_writes(counter),), each=Each(count_up))
weft.weft_sched_add_sized(sched, system, ctypes.sizeof(system))
for _ in range(3):
    if status := weft.weft_sched_tick(sched, 1.0):
        sys.exit(weft.weft_status_name(status).decode())
print("count:", weft.weft_get(world, entity, counter, INT_SIZE)[0])
weft.weft_sched_destroy(sched)
weft.weft_world_destroy(world)
