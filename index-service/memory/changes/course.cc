#include "index-service/memory/changes/course.h"

#include <algorithm>
#include <ranges>
#include <span>

#include "index-service/memory/core/sources.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/turn_ids.h"
#include "index-service/text/own_words.h"
#include "index-service/text/small_talk.h"
#include "index-service/text/statements/statements.h"

namespace remora::memory {
namespace {

constexpr size_t kOpeningRows = 64;
constexpr size_t kClosingRows = 600;
// Shorter replies, such as "Done.", are quoted only if there is nothing longer.
constexpr size_t kLeastResultBytes = 24;
constexpr size_t kLeastReportBytes = 80;
constexpr size_t kLeastRequestBytes = 12;

absl::StatusOr<std::vector<storage::Memory>> ReadBothEnds(storage::Connection& connection,
                                                          storage::RecordFilter filter) {
  std::vector<storage::Memory> rows;
  const auto read = [&](storage::RecordFilter::Order order, size_t until) {
    filter.order = order;
    return storage::MemoryTable(connection).Walk(filter, [&](storage::Memory& row) {
      // The first piece of a long turn stands for all.
      const std::string_view turn = storage::TurnOf(row.msg_id);
      if (turn.empty() || turn == row.msg_id || rows.empty()) rows.push_back(std::move(row));
      return rows.size() < until;
    });
  };
  RETURN_IF_ERROR(read(storage::RecordFilter::Order::kOldestFirst, kOpeningRows));
  if (rows.size() < kOpeningRows) return rows;
  filter.newer_than = {rows.back().created, rows.back().id};
  RETURN_IF_ERROR(read(storage::RecordFilter::Order::kNewestFirst, kOpeningRows + kClosingRows));
  std::ranges::reverse(std::span(rows).subspan(kOpeningRows));
  return rows;
}

// The last thing of substance that the agent said.
std::string ResultIn(std::span<const storage::Memory> exchange) {
  std::string result;
  for (const storage::Memory& row : std::views::reverse(exchange)) {
    if (row.voice != storage::Voice::kAgent || text::IsNarration(row.content) ||
        text::IsPleasantry(row.content))
      continue;
    if (row.content.size() >= kLeastResultBytes) return row.content;
    if (result.empty()) result = row.content;
  }
  return result;
}

class CourseReader {
 public:
  explicit CourseReader(Course& course) : course_(course) {}

  // It starts with its prompt, unless that is gone.
  void Add(std::span<const storage::Memory> exchange, bool objects, bool was_objected_to) {
    const storage::Memory& prompt = exchange.front();
    Task next{
        .objects = objects, .result = was_objected_to ? "" : ResultIn(exchange), .work = Replay(exchange)};
    if (IsUsersTurn(prompt)) {
      next.prompt = prompt;
      next.request =
          prompt.voice == storage::Voice::kPasted ? text::OwnWords(prompt.content) : prompt.content;
      // "Do the following:" says nothing without what it hands over.
      if (next.request.ends_with(':') && next.request.size() < kLeastReportBytes / 2) next.request.clear();
    }
    const bool is_goodbye = text::IsCourtesy(next.request) || (next.work == 0 && exchange.size() > 1 &&
                                                               text::IsPleasantry(exchange.back().content));
    const bool is_chore = text::IsRoutine(next.request) && !text::IsApproval(next.request);
    next.is_substantial =
        next.request.size() >= kLeastRequestBytes && !is_goodbye && !text::IsRoutine(next.request);
    std::vector<Task>& tasks = course_.tasks;
    if (tasks.empty() || next.is_substantial || (next.request.empty() && next.work > 0)) {
      tasks.push_back(std::move(next));
      return;
    }
    Task& task = tasks.back();
    const bool says_more = !is_chore && next.work >= task.work && next.result.size() >= kLeastReportBytes;
    const bool did_more = next.work > task.work && !is_chore;
    if (!next.result.empty() && (did_more || says_more || task.result.empty()))
      task.result = std::move(next.result);
    task.work += next.work;
  }

 private:
  int Replay(std::span<const storage::Memory> exchange) {
    int work = 0;
    for (const storage::Memory& row : exchange) {
      if (row.voice != storage::Voice::kWork || row.traits.validity.retired) continue;
      course_.last_work = row;
      for (const work::Step& step : work::ReadSteps(row.content)) {
        course_.progress.Apply(step);
        work += step.kind == work::Step::Kind::kEdited ? 2 : 0;
        work += step.is_command() ? 1 : 0;
      }
    }
    return work;
  }

  Course& course_;
};

}  // namespace

absl::StatusOr<Course> ReadCourse(storage::Connection& connection, storage::RecordFilter rows) {
  ASSIGN_OR_RETURN(const std::vector<storage::Memory> all, ReadBothEnds(connection, std::move(rows)));
  Course course;
  bool has_person = false;
  for (const storage::Memory& row : all) {
    has_person = has_person || (IsUsersTurn(row) && row.voice != storage::Voice::kScripted);
    course.is_scripted = course.is_scripted || row.voice == storage::Voice::kScripted;
  }
  course.is_scripted = course.is_scripted && !has_person;
  CourseReader reader(course);
  const auto is_said = [](const storage::Memory& row) { return !storage::IsWork(row.voice); };
  bool objects = false;
  for (std::span<const storage::Memory> rest = all; !rest.empty();) {
    const std::span<const storage::Memory> exchange(rest.begin(),
                                                    std::ranges::find_if(rest.subspan(1), IsUsersTurn));
    rest = rest.subspan(exchange.size());
    const bool was_objected_to = !rest.empty() && text::Objects(rest.front().content);
    const bool own_objection = std::exchange(objects, was_objected_to);
    const auto said = std::ranges::find_if(std::views::reverse(exchange), is_said);
    if (said == exchange.rend() || (has_person && exchange.front().voice == storage::Voice::kScripted))
      continue;
    if (!course.first) course.first = *std::ranges::find_if(exchange, is_said);
    course.last = *said;
    reader.Add(exchange, own_objection, was_objected_to);
  }
  return course;
}

}  // namespace remora::memory
