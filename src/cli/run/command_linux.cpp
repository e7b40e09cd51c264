#include "cli/run/command_linux.hpp"

#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/containers.hpp"
#include "base/format.hpp"
#include "cli/run/tracee_linux.hpp"
#include "os/descriptor_posix.hpp"

namespace depscan::cli {
namespace {

constexpr std::array interrupting_signals{SIGINT, SIGQUIT, SIGTERM, SIGHUP};
constexpr std::array stopping_signals{SIGTSTP, SIGTTIN, SIGTTOU};
// A terminal sends these to the whole process group.
constexpr std::array terminal_signals{SIGINT, SIGQUIT, SIGTSTP, SIGTTIN, SIGTTOU, SIGWINCH};

// Within this time, a signal to the whole group has reached the command and been acted on.
constexpr std::chrono::milliseconds time_to_react(200);

sigset_t ignored_signals() noexcept {
  sigset_t ignored;
  ::sigemptyset(&ignored);
  for (int signal = 1; signal < NSIG; ++signal)
    if (struct sigaction action{}; ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
      ::sigaddset(&ignored, signal);
  return ignored;
}

// As by nohup. This is taken before main ignores SIGPIPE for depscan's own sake.
const sigset_t ignored_by_caller = ignored_signals();

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& each) { return each.data(); });
  return pointers;
}

[[noreturn]] void become_command(const RunPlan& plan, int channel, const sigset_t& mask) {
  std::vector<std::string> words = plan.command;
  std::vector<std::string> variables;
  variables.reserve(plan.environment.size());
  for (const Variable& variable : plan.environment) variables.push_back(variable.name + "=" + variable.value);
  const std::vector<char*> arguments = pointers_to(words);
  std::vector<char*> environment = pointers_to(variables);
  if (char word = 0; ::read(channel, &word, 1) != 1) ::_exit(126);
  for (const int signal : {SIGPIPE, SIGXFSZ, SIGCHLD, SIGBUS})
    std::signal(signal, ::sigismember(&ignored_by_caller, signal) == 1 ? SIG_IGN : SIG_DFL);
  ::sigprocmask(SIG_SETMASK, &mask, nullptr);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  environ = environment.data();
  if (plan.working_folder.empty() || ::chdir(plan.working_folder.c_str()) == 0)
    ::execvp(arguments.front(), arguments.data());
  const int reason = errno;
  ::_exit(::write(channel, &reason, sizeof reason) < 0 ? 126 : 127);
}

bool is_nobody(pid_t /*sender*/) {
  return false;
}

}  // namespace

CommandProcess::Descriptor::~Descriptor() {
  ::close(number);
}

CommandProcess::CommandProcess(const RunPlan& plan) {
  sigset_t relayed;
  ::sigfillset(&relayed);
  for (int signal = 1; signal < NSIG; ++signal)
    if (signal != SIGCHLD && ::sigismember(&ignored_by_caller, signal) == 1) ::sigdelset(&relayed, signal);
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) os::throw_errno();
  Descriptor its_end;
  channel_.number = ends[0];
  its_end.number = ends[1];
  signals_.number = ::signalfd(-1, &relayed, SFD_CLOEXEC | SFD_NONBLOCK);
  if (signals_.number < 0) os::throw_errno();
  std::signal(SIGCHLD, SIG_DFL);
  ::pthread_sigmask(SIG_BLOCK, &relayed, &usual_mask_);
  id_ = ::fork();
  if (id_ < 0) os::throw_errno();
  if (id_ > 0) return;
  ::close(channel_.number);
  become_command(plan, its_end.number, usual_mask_);
}

CommandProcess::~CommandProcess() {
  ::shutdown(channel_.number, SHUT_RDWR);
  if (!has_ended()) ::waitpid(id_, nullptr, 0);
  ::pthread_sigmask(SIG_SETMASK, &usual_mask_, nullptr);
}

void CommandProcess::start() const {
  ::send(channel_.number, "", 1, MSG_NOSIGNAL);
}

void CommandProcess::note_status(int status) {
  if (WIFEXITED(status) || WIFSIGNALED(status)) status_ = status;
  const bool is_stopped =
      WIFSTOPPED(status) && (WSTOPSIG(status) == SIGSTOP || contains(stopping_signals, WSTOPSIG(status)));
  stopped_since_ = is_stopped ? std::optional(Clock::now()) : std::nullopt;
}

void CommandProcess::note_delivery(int signal) {
  if (passed_on_.erase(signal) == 0) delivered_[signal] = Clock::now();
}

void CommandProcess::take_signals(const std::function<bool(pid_t)>& is_inside) {
  std::array<signalfd_siginfo, 16> buffer;  // NOLINT(*-member-init): filled by read
  const ssize_t size = std::max<ssize_t>(0, ::read(signals_.number, buffer.data(), sizeof buffer));
  for (const signalfd_siginfo& info : std::span(buffer.data(), size / sizeof(signalfd_siginfo))) {
    const auto signal = static_cast<int>(info.ssi_signo);
    if (signal == SIGCHLD) continue;
    if (contains(stopping_signals, signal)) stop_signal_ = signal;
    if (signal == SIGCONT) {
      stop_signal_ = 0;
      for (const int outdated : stopping_signals) waiting_.erase(outdated);
    }
    const auto sender = static_cast<pid_t>(info.ssi_pid);
    if (sender == id_ || is_inside(sender)) continue;
    received_.insert(signal);
    if (info.ssi_code == SI_KERNEL && contains(terminal_signals, signal)) continue;
    const std::uint64_t pending = Tracee(id_).status_number("ShdPnd", 16).value_or(0);
    if (((pending >> (signal - 1)) & 1) == 0) waiting_.try_emplace(signal, Clock::now());
  }
}

// Nothing says whether a signal was sent to depscan or to its group, so the command is watched for it first.
void CommandProcess::pass_on_signals() {
  std::erase_if(waiting_, [&](const auto& each) {
    const auto& [signal, receipt] = each;
    if (Clock::now() < receipt + time_to_react) return false;
    const Clock::time_point* delivery = value_at(delivered_, signal);
    if (!delivery || *delivery < receipt - time_to_react) {
      passed_on_.insert(signal);
      ::kill(id_, signal);
    }
    return true;
  });
}

// Not at once, since the command and its children need their tracer to handle the signal: an editor restores
// the terminal first. A command that ignores Ctrl-Z does not stop, and so neither does depscan.
void CommandProcess::stop_with_it() {
  if (stop_signal_ == 0 || !stopped_since_ || Clock::now() < *stopped_since_ + time_to_react) return;
  sigset_t signal;
  ::sigemptyset(&signal);
  ::sigaddset(&signal, stop_signal_);
  ::raise(std::exchange(stop_signal_, 0));
  ::pthread_sigmask(SIG_UNBLOCK, &signal, nullptr);
  ::pthread_sigmask(SIG_BLOCK, &signal, nullptr);
}

void CommandProcess::relay_signals(const std::function<bool(pid_t)>& is_inside) {
  constexpr int tick_in_milliseconds = 50;
  if (pollfd ready{signals_.number, POLLIN, 0}; ::poll(&ready, 1, tick_in_milliseconds) > 0)
    take_signals(is_inside);
  if (has_ended()) return;
  pass_on_signals();
  stop_with_it();
}

void CommandProcess::wait_for_end() {
  while (!has_ended()) {
    int status = 0;
    const pid_t changed = ::waitpid(id_, &status, WNOHANG | WUNTRACED | WCONTINUED);
    if (changed < 0) os::throw_errno();
    if (changed == id_) {
      note_status(status);
    } else {
      relay_signals(is_nobody);
    }
  }
  take_signals(is_nobody);
}

void CommandProcess::describe_end(Observation& observation) const {
  const int status = status_.value_or(0);
  const auto was_received = [&](int signal) { return received_.contains(signal); };
  observation.was_interrupted = std::ranges::any_of(interrupting_signals, was_received) ||
                                (WIFSIGNALED(status) && was_received(WTERMSIG(status)));
  observation.failed = status != 0 && !observation.was_interrupted;
  if (int reason = 0; ::recv(channel_.number, &reason, sizeof reason, MSG_DONTWAIT) > 0) {
    observation.ending = "could not be started: " + std::generic_category().message(reason);
  } else if (observation.was_interrupted) {
    observation.ending = "was interrupted";
  } else if (WIFSIGNALED(status)) {
    observation.ending =
        text::format("was ended by signal {} ({})", WTERMSIG(status), ::strsignal(WTERMSIG(status)));
  } else {
    observation.ending = text::format("exited with status {}", WEXITSTATUS(status));
  }
}

}  // namespace depscan::cli
