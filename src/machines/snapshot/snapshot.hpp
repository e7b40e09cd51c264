// A machine and one scan of it, in a small file. docs/snapshots.md states the format.
#pragma once

#include "archive/archive.hpp"
#include "fs/recording_files.hpp"
#include "loader/launch.hpp"

namespace depscan::snapshot {

constexpr int format_version = 1;

// Paths are as depscan had them on the machine that the snapshot was made on.

enum class HeldKind {
  absent,
  folder,
  listed_folder,  // with every library, .exe and subfolder that it has
  link,
  special,
  name,  // a file, of which nothing else is held
  binary,
  setting,  // one of the loader's own files, whole
};

struct HeldFile {
  std::string path;
  HeldKind kind{};
  std::string link;
  std::uint64_t size = 0;
  std::optional<bool> executable;
  bool set_id = false;
  bool grants_capabilities = false;
  MountOptions mount;
  std::string member;              // of the zip, with a binary's facts or a setting's content
  bool has_all_libraries = false;  // of a folder whose subfolders and programs are not all held
};

// What it takes to simulate the scan's processes again.
struct HeldRequest {
  std::vector<std::string> targets;
  Settings settings;
  std::vector<std::string> exclude;
  bool is_whole = true;  // the scan was of these targets, and of nothing that is not held
};

struct Contents {
  std::string depscan_version;
  Machine machine;  // without files
  HeldRequest request;
  std::vector<HeldFile> files;  // a folder before what is in it
  Result result;
};

// capture.cpp

struct Captured : Contents {
  std::vector<std::pair<std::string, const Reading*>> binaries;  // these two by member
  std::vector<std::pair<std::string, std::string>> settings;
};

struct FinishedScan {
  System system;
  const Settings& settings;
  const Request& request;
  const RecordingFiles& files;
  const Result& result;
  bool was_traced = false;
};

Captured capture(const FinishedScan& scan);
// Whether a listed folder's file of this name would be held.
bool is_named_as_library(std::string_view name);
bool is_named_as_program(std::string_view name);

// format.cpp: reading throws ReadError.

struct Stored : Contents {
  Bytes zip;
  std::unordered_map<std::string, Member> members;
};

// Each text of the machine, the request and the result, once.
std::vector<std::string> texts_in(const Contents& contents);
std::string write(const Captured& captured, unsigned jobs);
bool is_snapshot(const ByteView& file);
Stored read(const Bytes& file);
std::string content_of(const Member& member);
std::optional<Stored> read_if_snapshot(const FileSystem& files, const std::string& path);

// facts.cpp: a binary's member.

std::string write_facts(const Reading& reading);
Reading read_facts(std::string_view json);

// machine.cpp

// Shows the snapshot's files below "PATH!", beside those of `files`.
Machine machine_of(const Stored& stored, const FileSystem& files, const std::string& path);

// Lets the request's paths name the snapshot's files, as their own machine spelt them.
enum class Preference { this_machine, snapshot };  // for a path that both have
void resolve_paths(const Machine& machine, Preference preference, Request& request);
// Puts the stored scan's targets and settings under those of the request.
void add_stored_request(const Stored& stored, const Machine& machine, Request& request);
// The files whose content the scan has asked for, and that the machine, if it is a snapshot, does not hold.
std::vector<std::string> unheld_files(const Machine& machine);

}  // namespace depscan::snapshot
