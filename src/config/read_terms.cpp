#include "config/read_terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/toml_text.hpp"
#include "ethmeasure/core/error.hpp"
#include "ethmeasure/core/run_spec.hpp"

namespace ethmeasure {
namespace {

constexpr std::size_t kMaxTerms = 100'000;
constexpr std::size_t kMaxObservables = 1000;

std::vector<int> read_sites(const ConfigEntry& entry) {
  std::vector<int> sites;
  for (const std::string& text : entry.expand_ranges()) {
    const int site = static_cast<int>(entry.make_value(text).parse_integer(0, kMaxSites - 1));
    if (std::ranges::contains(sites, site)) {
      entry.get_list_value().throw_error(
          fmt::format("has site {} twice: give each site once", site));
    }
    sites.push_back(site);
  }
  return sites;
}

// Returns false if `key` is not a key of a term.
bool set_term_key(Term& term, const std::string& key, const ConfigEntry& entry) {
  if (key == "ops") {
    const SettingValue ops = entry.get_single_value();
    if (!is_ascii(ops.text)) ops.throw_error("is not a product of operators such as \"Z0 Z1\"");
    term.ops = parse_ops(ops.text, ops.origin);
  } else if (key == "coeff.re") {
    term.coeff.real(entry.get_single_value().parse_real());
  } else if (key == "coeff.im") {
    term.coeff.imag(entry.get_single_value().parse_real());
  } else if (key == "hc") {
    term.hc = entry.get_single_value().parse_boolean();
  } else if (key == "param") {
    term.param = entry.get_single_value().parse_label();
  } else if (key == "disorder") {
    term.disorder =
        static_cast<Disorder>(entry.get_single_value().parse_choice(get_disorder_names()));
  } else if (key == "draw") {
    term.draw = entry.get_single_value().parse_label();
  } else if (key == "frequency") {
    term.frequency = entry.get_single_value().parse_real();
  } else if (key == "at") {
    term.at = read_sites(entry);
  } else if (key == "every") {
    term.every = static_cast<int>(entry.get_single_value().parse_integer(1, kMaxSites));
  } else {
    return false;
  }
  return true;
}

// An observable's section also has a name, which is stored in `name`.
Term read_term(const Section& section, std::string* name) {
  Term term;
  term.origin = section.origin;
  std::set<std::string> given_keys;
  for (const ConfigEntry& entry : section.entries) {
    std::string key = canonicalize_name(entry.name);
    if (key == "coeff") key += ".re";
    if (!given_keys.insert(key).second)
      entry.get_list_value().throw_error("is given twice: keep one");
    if (name != nullptr && key == "name") {
      *name = entry.get_single_value().parse_label();
    } else if (!set_term_key(term, key, entry)) {
      std::vector<std::string> keys = {"ops",       "coeff", "coeff.re", "coeff.im",
                                       "hc",        "param", "disorder", "draw",
                                       "frequency", "at",    "every"};
      if (name != nullptr) keys.emplace_back("name");
      throw_unknown_name(entry, name != nullptr ? "key of an observable" : "key of a term", keys);
    }
  }
  if (given_keys.contains("coeff.im") && !given_keys.contains("coeff.re")) term.coeff.real(0);

  const auto require = [&](bool condition, std::string_view problem) {
    if (!condition) throw InputError(fmt::format("{}: {}", section.origin, problem));
  };
  require(given_keys.contains("ops"), "the key ops is missing: add for example ops = \"Z0 Z1\"");
  require(name == nullptr || !name->empty(), "the observable has no name: add name = \"...\"");
  require(term.draw.empty() || term.disorder != Disorder::kNone,
          "draw has no effect without disorder: add for example disorder = \"uniform\"");
  require(!given_keys.contains("frequency") || term.disorder == Disorder::kQuasiPeriodic,
          "frequency has no effect without disorder = \"quasi-periodic\": add that");
  return term;
}

Section parse_observable_flag(const std::string& line) {
  const SettingValue flag{"observable", line};
  // A flag may be in any encoding, and the stored config must be UTF-8.
  if (!is_ascii(line)) flag.throw_error("must be ASCII; other names go in a TOML file");
  const std::vector<std::string> name_fields = split_at(line, '=');
  const std::vector<std::string> site_fields = split_at(name_fields.back(), '@');
  const std::vector<std::string> summands = split_at(site_fields.front(), '+');
  std::string conjugate = canonicalize_name(summands.back());
  std::erase(conjugate, '.');
  if (name_fields.size() > 2 || site_fields.size() > 2 ||
      summands.size() != (conjugate == "hc" ? 2 : 1)) {
    flag.throw_error(
        "is not of the form NAME=OPS, as in \"zz=Z0 Z1\" or \"hop=Sp0 Sm1 + hc @ 0,2\"; for a sum, "
        "repeat the flag with the same name");
  }
  std::string name = name_fields.front();
  if (name_fields.size() == 1) std::erase(name, ' ');

  const std::string origin = "--observable " + line;
  Section section{origin, {{"name", {name}, origin}, {"ops", {summands.front()}, origin}}};
  if (summands.size() == 2) section.entries.push_back({"hc", {"true"}, origin});
  if (site_fields.size() == 2)
    section.entries.push_back({"at", split_at(site_fields.back(), ','), origin});
  return section;
}

void validate_term_count(const std::vector<Section>& sections) {
  if (sections.size() > kMaxTerms) {
    throw InputError(fmt::format("{}: this is term number {}, and the limit is {}",
                                 sections[kMaxTerms].origin, kMaxTerms + 1, kMaxTerms));
  }
}

std::vector<Observable> group_by_name(const std::vector<Section>& sections) {
  validate_term_count(sections);
  std::vector<Observable> observables;
  for (const Section& section : sections) {
    std::string name;
    Term term = read_term(section, &name);
    auto observable = std::ranges::find(observables, name, &Observable::name);
    if (observable == observables.end()) observable = observables.insert(observable, {name, {}});
    observable->terms.push_back(std::move(term));
    if (observables.size() > kMaxObservables) {
      throw InputError(fmt::format("{}: this is observable number {}, and the limit is {}",
                                   section.origin, observables.size(), kMaxObservables));
    }
  }
  return observables;
}

}  // namespace

std::vector<Term> read_terms(const std::vector<Section>& sections) {
  validate_term_count(sections);
  std::vector<Term> terms;
  terms.reserve(sections.size());
  for (const Section& section : sections) terms.push_back(read_term(section, nullptr));
  return terms;
}

std::vector<Observable> read_observables(const std::vector<Section>& sections,
                                         const std::vector<std::string>& lines) {
  std::vector<Section> flag_sections(lines.size());
  std::ranges::transform(lines, flag_sections.begin(), parse_observable_flag);
  std::vector<Observable> observables = group_by_name(sections);
  for (Observable& added : group_by_name(flag_sections)) {
    std::erase_if(observables, [&](const Observable& old) { return old.name == added.name; });
    observables.push_back(std::move(added));
  }
  return observables;
}

}  // namespace ethmeasure
