#pragma once

#include <memory>
#include <string>

#include "core/base/atomic_file.hpp"
#include "output/file/file_writer.hpp"

namespace cutwater::output {

/// A writer of the target's view.
class PictureWriter : public FileWriter {
 public:
  explicit PictureWriter(FileTarget target) : target_(std::move(target)) {}

  Wanted wanted() const final {
    Wanted wanted;
    wanted(target_.encoding.view, memory()) = true;
    return wanted;
  }

  void write(const Result& result) final {
    write_picture(result.pictures(target_.encoding.view, memory()).value(), result.timing);
  }

 protected:
  const FileTarget& target() const { return target_; }
  void publish(AtomicFile& draft, bool partial) const;

 private:
  virtual Memory memory() const { return Memory::host; }
  virtual void write_picture(const Picture& picture, const Timing& timing) = 0;

  FileTarget target_;
};

enum class ImageFormat { png, jpeg };

inline constexpr std::string_view frame_placeholder = "{frame}";

/// `pattern` with every `{frame}` replaced.
std::string frame_path(std::string pattern, std::size_t number);

/// `container` is libavformat's name for it.
std::unique_ptr<FileWriter> open_h264_writer(const FileTarget& target, std::string container);
std::unique_ptr<FileWriter> open_y4m_writer(const FileTarget& target);
std::unique_ptr<FileWriter> open_image_writer(const FileTarget& target, ImageFormat format);

}  // namespace cutwater::output
