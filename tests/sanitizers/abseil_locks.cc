// Debian's Abseil is built without ThreadSanitizer, which therefore cannot see its locks. The linker sends
// our calls here (--wrap), and each tells the sanitizer what the real one does.
#include <absl/synchronization/mutex.h>
#include <sanitizer/tsan_interface.h>

#include <cstdint>
#include <mutex>

namespace remora::testing {
namespace {

using absl::Condition;
using absl::CondVar;
using absl::Duration;
using absl::Mutex;
using absl::Time;

constexpr unsigned kShared = __tsan_mutex_read_lock;

// The mutex is taken while this lasts.
class Locking {
 public:
  explicit Locking(Mutex* mutex, unsigned flags = 0) : mutex_(mutex), flags_(flags) {
    __tsan_mutex_pre_lock(mutex_, flags_);
  }
  ~Locking() { __tsan_mutex_post_lock(mutex_, flags_, 0); }

 private:
  Mutex* mutex_;
  unsigned flags_;
};

class Unlocking {
 public:
  explicit Unlocking(Mutex* mutex, unsigned flags = 0) : mutex_(mutex), flags_(flags) {
    __tsan_mutex_pre_unlock(mutex_, flags_);
  }
  ~Unlocking() { __tsan_mutex_post_unlock(mutex_, flags_); }

 private:
  Mutex* mutex_;
  unsigned flags_;
};

// Stands for the count of an error's owners, which orders their uses before its deletion.
std::mutex& ErrorOwners() {
  static std::mutex mutex;
  return mutex;
}

// A wait lets go of the mutex, and takes it again.
Locking Waiting(Mutex* mutex) {
  {
    const Unlocking unlocking(mutex);
  }
  return Locking(mutex);
}

}  // namespace

// Defines the wrapper of the method with this mangled name. `note` is evaluated first, and lasts for the
// call. NOLINTBEGIN(bugprone-macro-parentheses, misc-use-internal-linkage)
#define REMORA_WRAP(mangled, Result, Name, note, parameters, arguments)    \
  Result Real##Name parameters __asm__("__real__ZN4absl7debian3" mangled); \
  Result Name parameters __asm__("__wrap__ZN4absl7debian3" mangled);       \
  Result Name parameters { return static_cast<void>(note), Real##Name arguments; }

// clang-format off
REMORA_WRAP("5Mutex4LockEv", void, Lock, Locking(m), (Mutex* m), (m))
REMORA_WRAP("5Mutex6UnlockEv", void, Unlock, Unlocking(m), (Mutex* m), (m))
REMORA_WRAP("5Mutex10ReaderLockEv", void, ReaderLock, Locking(m, kShared), (Mutex* m), (m))
REMORA_WRAP("5Mutex12ReaderUnlockEv", void, ReaderUnlock, Unlocking(m, kShared), (Mutex* m), (m))
REMORA_WRAP("5Mutex8LockWhenERKNS0_9ConditionE", void, LockWhen, Locking(m), (Mutex* m, const Condition& c), (m, c))
REMORA_WRAP("5Mutex5AwaitERKNS0_9ConditionE", void, Await, Waiting(m), (Mutex* m, const Condition& c), (m, c))
REMORA_WRAP("5Mutex16AwaitWithTimeoutERKNS0_9ConditionENS0_8DurationE", bool, AwaitFor, Waiting(m),
            (Mutex* m, const Condition& c, Duration d), (m, c, d))
REMORA_WRAP("5Mutex17AwaitWithDeadlineERKNS0_9ConditionENS0_4TimeE", bool, AwaitUntil, Waiting(m),
            (Mutex* m, const Condition& c, Time t), (m, c, t))
REMORA_WRAP("5MutexD1Ev", void, Destroy, __tsan_mutex_destroy(m, 0), (Mutex* m), (m))
REMORA_WRAP("7CondVar4WaitEPNS0_5MutexE", void, Wait, Waiting(m), (CondVar* v, Mutex* m), (v, m))
REMORA_WRAP("7CondVar15WaitWithTimeoutEPNS0_5MutexENS0_8DurationE", bool, WaitFor, Waiting(m),
            (CondVar* v, Mutex* m, Duration d), (v, m, d))
REMORA_WRAP("7CondVar16WaitWithDeadlineEPNS0_5MutexENS0_4TimeE", bool, WaitUntil, Waiting(m),
            (CondVar* v, Mutex* m, Time t), (v, m, t))
REMORA_WRAP("6Status15UnrefNonInlinedEm", void, Unref, std::unique_lock(ErrorOwners()), (uintptr_t r), (r))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses, misc-use-internal-linkage)

}  // namespace remora::testing
