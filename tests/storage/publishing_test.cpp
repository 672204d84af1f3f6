#include <gmock/gmock.h>
#include <grp.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "ethmeasure/core/error.hpp"
#include "storage/checkpoint_index.hpp"
#include "storage/hdf5_file.hpp"
#include "storage/merge.hpp"
#include "storage/results_transaction.hpp"
#include "storage/sample_records.hpp"
#include "storage/system_call_hooks.hpp"
#include "support/scratch_directory.hpp"

#if __has_feature(address_sanitizer)
#include <sanitizer/lsan_interface.h>
#endif

namespace ethmeasure::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr uid_t kFirstUser = 61001;
constexpr uid_t kSecondUser = 61002;
constexpr gid_t kSharedGroup = 61000;
constexpr const char* kAccessAcl = "system.posix_acl_access";

// Returns the wait status of a child process that runs `action`.
int run_in_child(const std::function<void()>& action) {
  const pid_t child = fork();
  if (child == 0) {
    [&]() noexcept { action(); }();
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

// The user has a private primary group and umask 077, and also belongs to `group`.
void run_as_user(uid_t user, gid_t group, const std::function<void()>& action) {
  const int status = run_in_child([&] {
    ASSERT_TRUE(setgroups(1, &group) == 0 && setgid(user) == 0 && setuid(user) == 0);
    umask(077);
    action();
  });
  EXPECT_EQ(status, 0);
}

// Returns an ACL of mode 660 that also lets `user` read.
std::string encode_acl(uid_t user) {
  constexpr auto kNoId = static_cast<std::uint32_t>(ACL_UNDEFINED_ID);
  const struct {
    posix_acl_xattr_header header;
    std::array<posix_acl_xattr_entry, 5> entries;
  } acl = {{POSIX_ACL_XATTR_VERSION},
           {{{ACL_USER_OBJ, 6, kNoId},
             {ACL_USER, 4, user},
             {ACL_GROUP_OBJ, 6, kNoId},
             {ACL_MASK, 6, kNoId},
             {ACL_OTHER, 0, kNoId}}}};
  return {reinterpret_cast<const char*>(&acl), sizeof acl};
}

bool set_extended_attribute(const fs::path& path, const char* name, const std::string& value) {
  return setxattr(path.c_str(), name, value.data(), value.size(), 0) == 0;
}

std::string get_extended_attribute(const fs::path& path, const char* name) {
  std::string value(256, '\0');
  value.resize(std::max<ssize_t>(getxattr(path.c_str(), name, value.data(), value.size()), 0));
  return value;
}

class Publishing : public testing::Test {
 protected:
  void save_run(const std::string& run) const {
    const Output output(path);
    write_checkpoint(output, output.make_unique_path(kCheckpointExtension),
                     std::array{make_finished_result(run)});
  }
  void store_run(const std::string& run) const {
    save_run(run);
    merge_checkpoints(path);
  }
  [[nodiscard]] std::vector<std::string> read_run_names() const {
    return ResultsFile(path).run_names();
  }
  [[nodiscard]] Hdf5Handle open_for_writing() const {
    return Hdf5Handle(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
  }
  static void create_group(hid_t file, const char* name) {
    ASSERT_GE(Hdf5Handle(H5Gcreate2(file, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)), 0);
  }
  void share_with_group() const {
    store_run("old");
    ASSERT_EQ(chown(path.parent_path().c_str(), kFirstUser, kSharedGroup), 0);
    ASSERT_EQ(chown(path.c_str(), kFirstUser, kSharedGroup), 0);
    permissions(path.parent_path(), fs::perms(0770));
    permissions(path, fs::perms(0660));
  }

  ScratchDirectory directory;
  fs::path path = directory / "results.h5";
  SystemCallHooks hooks;
};

// The parameter is the errno of flock(): 0 where locks work.
class PublishingWithWriter : public Publishing, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    hooks.on_flock = [error = GetParam()] { return error; };
    store_run("old");
  }
};

TEST_P(PublishingWithWriter, FailsUntilTheWriterCloses) {
  save_run("new");
  Hdf5Handle writer = open_for_writing();
  create_group(writer, "notes");
  EXPECT_THAT([&] { merge_checkpoints(path); },
              ThrowsMessage<ResourceError>(HasSubstr("for writing")));
  EXPECT_THROW(merge_checkpoints(path, {"old"}), ResourceError);
  writer.close();
  EXPECT_EQ(merge_checkpoints(path).added_runs, 1);
  EXPECT_GT(H5Lexists(open_for_writing(), "notes", H5P_DEFAULT), 0);
}

TEST_P(PublishingWithWriter, DetectsAWriterThatOpensAfterTheCopy) {
  ResultsTransaction transaction{Output(path)};
  transaction.add("new", make_sample_record(1));
  Hdf5Handle writer = open_for_writing();
  ASSERT_GE(writer, 0);
  EXPECT_THROW(static_cast<void>(transaction.commit()), ResourceError);
  writer.close();
  EXPECT_THAT(read_run_names(), ElementsAre("old"));
}

TEST_P(PublishingWithWriter, DetectsAnEditAfterTheCopy) {
  ResultsTransaction transaction{Output(path)};
  transaction.add("new", make_sample_record(1));
  create_group(open_for_writing(), "notes");
  EXPECT_FALSE(transaction.commit());
  EXPECT_GT(H5Lexists(open_for_writing(), "notes", H5P_DEFAULT), 0);
}

INSTANTIATE_TEST_SUITE_P(WithAndWithoutLocks, PublishingWithWriter, testing::Values(0, ENOSYS));

TEST_F(Publishing, IsBlockedByAnExclusiveLockButNotByASharedOne) {
  store_run("old");
  const FileDescriptor file(path);
  ASSERT_EQ(flock(file.get(), LOCK_EX), 0);
  EXPECT_THROW(store_run("new"), ResourceError);
  ASSERT_EQ(flock(file.get(), LOCK_SH), 0);
  EXPECT_EQ(merge_checkpoints(path).added_runs, 1);
}

TEST_F(Publishing, LocksOutWritersDuringTheRename) {
  store_run("old");
  save_run("new");
  std::vector<bool> lock_results;
  hooks.on_rename = [&] {
    lock_results.push_back(flock(FileDescriptor(path).get(), LOCK_EX | LOCK_NB) == 0);
    return 0;
  };
  merge_checkpoints(path);
  EXPECT_THAT(lock_results, ElementsAre(false));
}

TEST_F(Publishing, NeverReplacesADamagedFile) {
#if __has_feature(address_sanitizer)
  const __lsan::ScopedDisabler disabler;  // HDF5 leaks an object header whose checksum is wrong
#endif
  store_run("old");
  save_run("new");
  const std::string intact = read_file(path);
  // In the header of the run, of a dataset in a subgroup, and of the string heap.
  for (const std::size_t offset : {intact.find("terms_id"), intact.find("amplitude"),
                                   intact.rfind("OHDR") + 8, intact.find("GCOL")}) {
    std::string damaged = intact;
    damaged.at(offset) ^= 1;
    write_file(path, damaged);
    EXPECT_THAT([&] { merge_checkpoints(path); },
                ThrowsMessage<InputError>(HasSubstr("1 of its 1")));
    EXPECT_THROW(merge_checkpoints(path, {"old"}), InputError);
    EXPECT_EQ(read_file(path), damaged);
  }
  write_file(path, intact);
  EXPECT_EQ(merge_checkpoints(path).added_runs, 1);
}

TEST_F(Publishing, SkipsAndKeepsUserEntriesUnderRuns) {
  store_run("old");
  {
    const Hdf5Handle file = open_for_writing();
    create_group(file, "runs/fits");
    ASSERT_GE(H5Lcreate_soft("/absent", file, "runs/dangling", H5P_DEFAULT, H5P_DEFAULT), 0);
    ASSERT_GE(H5Ocopy(file, "runs/old/table", file, "runs/table", H5P_DEFAULT, H5P_DEFAULT), 0);
  }
  store_run("new");
  EXPECT_THAT(read_run_names(), ElementsAre("new", "old"));
  EXPECT_THAT(Output(path).read_index().user_entries, ElementsAre("dangling", "fits", "table"));
  EXPECT_THAT([&] { store_run("fits"); }, ThrowsMessage<InputError>(HasSubstr("is not a run")));
}

// As on NFS, where a cached look-up hides the file that another node has created.
TEST_F(Publishing, KeepsAFirstFileThatAppearsAfterTheLastCheck) {
  add_runs(directory / "other.h5", {{"other", make_sample_record(1)}});
  hooks.on_link = [&] {
    fs::rename(directory / "other.h5", path);
    return 0;
  };
  store_run("new");
  EXPECT_THAT(read_run_names(), ElementsAre("new", "other"));
}

TEST_F(Publishing, WorksWithoutHardLinks) {
  int link_count = 0;
  hooks.on_link = [&] { return ++link_count, EPERM; };
  store_run("new");
  EXPECT_EQ(link_count, 1);
  EXPECT_THAT(read_run_names(), ElementsAre("new"));
}

TEST_F(Publishing, RetriesAfterAStaleFileHandle) {
  store_run("old");
  int rename_count = 0;
  hooks.on_rename = [&] { return ++rename_count % 2 == 1 ? ESTALE : 0; };
  store_run("new");
  EXPECT_EQ(rename_count, 4);
  EXPECT_THAT(read_run_names(), ElementsAre("new", "old"));
}

TEST_F(Publishing, ResumesAfterAKillBeforeTheCommit) {
  for (const char* run : {"first", "second"}) {
    save_run(run);
    const int status = run_in_child([&] {
      hooks.on_link = hooks.on_rename = [] { return raise(SIGKILL); };
      merge_checkpoints(path);
    });
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    EXPECT_EQ(count_unmerged_runs(path), 1);
    EXPECT_EQ(merge_checkpoints(path).added_runs, 1);
    EXPECT_FALSE(exists(Output(path).checkpoint_directory()));
  }
  EXPECT_THAT(read_run_names(), ElementsAre("first", "second"));
}

TEST_F(Publishing, PreservesExtendedAttributesAndAclsAsOfTheCommit) {
  store_run("old");
  ResultsTransaction transaction{Output(path)};
  transaction.add("new", make_sample_record(1));
  if (!set_extended_attribute(path, "user.project", "eth") ||
      !set_extended_attribute(path, kAccessAcl, encode_acl(kSecondUser))) {
    GTEST_SKIP() << "the file system has no extended attributes or no ACLs";
  }
  ASSERT_TRUE(transaction.commit());
  EXPECT_EQ(get_extended_attribute(path, "user.project"), "eth");
  EXPECT_EQ(get_extended_attribute(path, kAccessAcl), encode_acl(kSecondUser));
  EXPECT_EQ(status(path).permissions(), fs::perms(0660));
}

TEST_F(Publishing, DoesNotAddTheDefaultAclOfTheDirectory) {
  store_run("old");
  if (!set_extended_attribute(directory / "", "system.posix_acl_default",
                              encode_acl(kSecondUser))) {
    GTEST_SKIP() << "the file system has no ACLs";
  }
  store_run("new");
  EXPECT_EQ(get_extended_attribute(path, kAccessAcl), "");
}

TEST_F(Publishing, IsSharedByTwoUsersOfAGroup) {
  if (geteuid() != 0) GTEST_SKIP() << "switching users needs root";
  share_with_group();
  run_as_user(kFirstUser, kSharedGroup, [&] {
    save_run("a");
    const ResultsTransaction abandoned{Output(path)};
    _exit(0);
  });
  run_as_user(kSecondUser, kSharedGroup, [&] { store_run("b"); });
  EXPECT_FALSE(exists(Output(path).checkpoint_directory()));
  run_as_user(kFirstUser, kSharedGroup, [&] { store_run("c"); });
  store_run("d");
  EXPECT_THAT(read_run_names(), ElementsAre("a", "b", "c", "d", "old"));
  struct stat status = {};
  ASSERT_EQ(stat(path.c_str(), &status), 0);
  EXPECT_EQ(status.st_uid, kFirstUser);
  EXPECT_EQ(status.st_gid, kSharedGroup);
  EXPECT_EQ(status.st_mode & ALLPERMS, 0660);
}

TEST_F(Publishing, FailsRatherThanLoseTheGroup) {
  if (geteuid() != 0) GTEST_SKIP() << "switching users needs root";
  share_with_group();
  run_as_user(kFirstUser, kFirstUser, [&] {
    EXPECT_THAT([&] { store_run("new"); }, ThrowsMessage<ResourceError>(HasSubstr("the group")));
  });
  EXPECT_EQ(count_unmerged_runs(path), 1);
}

}  // namespace
}  // namespace ethmeasure::test
