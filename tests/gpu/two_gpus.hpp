#pragma once

/// In this program, `cuda:0` and `cuda:1` are both the first real GPU. But they follow CUDA's rules
/// for two: a stream or an event belongs to the device that was current when it was made, and it is
/// an error to use it with the other.
namespace cutwater::test {

/// How many streams, events and allocations have been made on that device.
int objects_made_on(int device);

}  // namespace cutwater::test
