// What the simulated project is made of, and the ways in which people speak of it. All of it is
// model-written.
// "{0}" stands for a service, and "{1}" for a value.
#pragma once

#include <array>
#include <vector>

namespace remora::simulation {

using Phrases = std::vector<const char*>;

struct Attribute {
  Phrases values;
  Phrases statements;  // They only give the value.
  Phrases changes;     // They say that it has changed.
  Phrases questions;
};

inline constexpr std::array kServices = {"billing",   "checkout", "inventory", "gateway",   "notifications",
                                         "analytics", "shipping", "accounts",  "catalogue", "scheduler"};

inline const std::vector<Attribute>& Attributes() {
  static const std::vector<Attribute> attributes = {
      {{"2", "3", "4", "6", "9"},
       {"The retry limit in {0} is {1}.", "{0} retries a failed call up to {1} times.",
        "Failed requests from {0} get {1} retries before we give up."},
       {"We changed the retry limit of {0} to {1}.", "{0} now retries {1} times."},
       {"What is the retry limit for {0}?", "how many times does {0} retry"}},
      {{"PostgreSQL", "MySQL", "SQLite", "DynamoDB", "MongoDB"},
       {"{0} keeps its data in {1}.", "The database behind {0} is {1}.",
        "{1} is the main database of the {0} service."},
       {"{0} has moved to {1} as its database.", "We migrated the {0} data to {1} last week."},
       {"Which database does {0} use?", "where does {0} keep its data"}},
      {{"Priya", "Tomas", "Wen", "Amara", "Jonas", "Lucia"},
       {"{1} owns the {0} service.", "The owner of {0} is {1}.",
        "For anything about {0}, ask {1}, who maintains it."},
       {"{1} has taken over {0} and owns it now.", "Ownership of {0} moved to {1}."},
       {"Who owns {0}?", "who maintains the {0} service"}},
      {{"8080", "8443", "9000", "7001", "5050"},
       {"{0} listens on port {1}.", "The port for {0} is {1}.", "Reach {0} locally on port {1}."},
       {"{0} moved to port {1}.", "Because of a clash, the {0} port is now {1}."},
       {"What port does {0} listen on?", "{0} port"}},
      {{"Monday", "Tuesday", "Wednesday", "Thursday"},
       {"{0} is released every {1}.", "We deploy {0} on {1} mornings.", "Release day for {0} is {1}."},
       {"{0} releases have moved to {1}.", "From now on we deploy {0} on {1}."},
       {"Which day do we release {0}?", "on what weekday is {0} deployed"}},
      {{"Frankfurt", "Dublin", "Oregon", "Singapore", "Sydney"},
       {"{0} is hosted in the {1} region.", "Production for {0} runs in {1}.", "The region of {0} is {1}."},
       {"We moved {0} to the {1} region.", "{0} is now hosted in {1}."},
       {"Which region is {0} hosted in?", "where does {0} run in production"}},
      {{"5", "10", "30", "45", "60"},
       {"The request timeout of {0} is {1} seconds.", "Calls to {0} time out after {1} seconds.",
        "{0} gets {1} seconds to answer before the timeout fires."},
       {"The {0} timeout was changed to {1} seconds.", "{0} requests now time out at {1} seconds."},
       {"What is the timeout for {0}?", "after how many seconds do {0} calls time out"}},
      {{"Go", "Rust", "Kotlin", "Python", "TypeScript"},
       {"{0} is written in {1}.", "The language of the {0} codebase is {1}.", "All {0} code is {1}."},
       {"{0} has been rewritten in {1}.", "We switched the language of {0} to {1}."},
       {"What language is {0} written in?", "programming language of {0}"}},
      {{"7", "14", "30", "90", "180"},
       {"{0} logs are kept for {1} days.", "Log retention for {0} is {1} days.",
        "We delete the logs of {0} after {1} days."},
       {"Log retention for {0} is {1} days as of today.", "Legal asked, so {0} now keeps logs for {1} days."},
       {"How many days are {0} logs kept?", "log retention for {0}"}},
      {{"Kafka", "RabbitMQ", "SQS", "NATS"},
       {"{0} publishes its events through {1}.", "The message broker for {0} is {1}.",
        "Events from {0} go onto a {1} queue."},
       {"{0} switched to {1} for its events.", "We replaced the message broker of {0} with {1}."},
       {"Which message broker does {0} use?", "how does {0} publish events"}},
      {{"2", "3", "5", "8", "12"},
       {"{0} runs with {1} replicas.", "The replica count of {0} is {1}.",
        "There are {1} instances of {0} behind the balancer."},
       {"We scaled {0} to {1} replicas.", "{0} now has {1} replicas."},
       {"How many replicas does {0} have?", "number of {0} instances"}},
      {{"Jenkins", "Buildkite", "CircleCI", "GitHub Actions"},
       {"CI for {0} runs on {1}.", "{1} builds and tests {0}.", "The {0} build pipeline lives in {1}."},
       {"The {0} pipeline was migrated to {1}.", "{0} builds on {1} instead of the old CI."},
       {"Which CI system builds {0}?", "where is the build pipeline for {0}"}},
  };
  return attributes;
}

// Notes on work, which use the same words as the facts and change none of them. "{1}" is a ticket.
inline constexpr std::array kWorkNotes = {
    "Fixed a flaky test in {0} (ticket {1}).",
    "Ticket {1}: {0} logged a stack trace on empty input, and now returns an error.",
    "Reviewed the {0} pull request for ticket {1}; it needs one more test.",
    "A slow database query in {0} got an index under ticket {1}.",
    "Ticket {1}: renamed some helpers in {0}, with no change in behaviour.",
    "The {0} release notes should mention ticket {1}.",
    "Ticket {1} asks for a dashboard of {0} timeouts and retries.",
    "Updated the {0} README for ticket {1}.",
};

// What the user keeps saying, each in several ways, with a word that all of them hold.
struct Habit {
  const char* word;
  Phrases wordings;
};

inline const std::vector<Habit>& Habits() {
  static const std::vector<Habit> habits = {
      {"vendor/",
       {"Never edit anything under vendor/.", "Also, don't ever touch vendor/.",
        "Please never modify files in vendor/."}},
      {"UTC", {"We keep all times in UTC, by the way.", "Always use UTC for timestamps."}},
      {"pnpm", {"No, we use pnpm, not npm.", "In this repo we use pnpm."}},
      {"answers", {"I prefer short answers.", "I like concise answers."}},
  };
  return habits;
}

}  // namespace remora::simulation
