// The scan of one file, and what scans of any size come back with.
#pragma once

#include "scan/context.hpp"

namespace depscan {

// A file in its place. Hard links in two folders are two, since what each finds beside it differs.
struct Placement {
  FileId file;
  FileId folder;

  bool operator==(const Placement&) const = default;
};

struct PlacementHash {
  std::size_t operator()(const Placement& placement) const {
    return FileIdHash()(placement.file) * 31 + FileIdHash()(placement.folder);
  }
};

Placement placement_of(const FileSystem& files, const Entry& entry);

struct Scanned {
  TargetReport report;  // its paths are spelt for people; the ones below can be opened
  std::string path;
  std::vector<const Image*> images;  // of the modules that have one
  std::vector<Placement> covered;    // the files that the report speaks for
  std::string c_library;
};

// Everything that was met is in one of the three lists.
struct Outcomes {
  std::vector<Scanned> scanned;
  std::vector<TargetError> errors;
  std::vector<Skipped> skipped;

  void add(Outcomes more);
};

Outcomes scan_binary(const Context& context, const FileViews& views, const Scenario& scenario);

// Throws ReadError.
Outcomes scan_model(const Context& context, const FileSystem& files, const Entry& model,
                    const std::string& within);

// For a package's member that cannot be read as what it seems to be: a finding if the file is at fault, and
// an error if it may be sound.
Outcomes report_defect(const Context& context, const FileSystem& files, const Entry& file, Format format,
                       const Defect& defect, const std::string& within);

}  // namespace depscan
