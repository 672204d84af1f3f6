#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "config/config_text.hpp"
#include "config/read_job.hpp"
#include "config/setting_attributes.hpp"
#include "models/expanded_terms.hpp"
#include "support/input_error.hpp"

namespace ethmeasure {
namespace {

std::string make_random_settings(std::mt19937& random) {
  const auto draw_choice = [&](const std::vector<std::string>& choices) {
    return choices[random() % choices.size()];
  };
  const auto draw_number = [&] { return (1.0 + static_cast<double>(random() % 999983)) / 999983; };
  const bool spins = random() % 2 == 0;
  std::string text =
      "model = " + (spins ? draw_choice({"'random-spin'", "'ising'", "'xxz'", "'pxp'"})
                          : draw_choice({"'bose-hubbard'", "'random-fermion'\nN = 2"}));
  text += "\nL = " + draw_choice({"4", "6", "'4:8:2'"});
  text += "\nboundary = " + draw_choice({"'open'", "'periodic'"});
  text += "\nk = " + draw_choice({"'none'", "0", "'L/2'", "[1, 2]"});
  text += "\nsample = " + draw_choice({"3", "'0:4'"});
  text += "\nentropy = " + draw_choice({"true", "false"});
  text += "\nwindow-center = " + draw_choice({"'mean'", fmt::to_string(draw_number())});
  text += fmt::format("\nm-max = {}\nbulk = {}", random() % 9, draw_number());
  text += fmt::format("\n[params]\n'λ \"1\"' = [{}, {}]", draw_number(), -draw_number());
  for (const std::string header : {"[[term]]", "[[observable]]\nname = 'a \\ \"b\" é'"}) {
    text += "\n" + header + "\nhc = true\nparam = 'λ \"1\"'\nops = ";
    text += spins ? draw_choice({"'Sp0 Sm1'", "'Z0'"}) : "'n0 n1'";
    text += fmt::format("\ncoeff = {{ re = {}, im = {} }}\n", draw_number(), draw_number() * 1e-20);
    text += draw_choice({"", "at = [0, 2]", "every = 2", "disorder = 'normal'\ndraw = 'x'",
                         "disorder = 'quasi-periodic'\nfrequency = 0.3"});
  }
  return text + '\n';
}

auto get_attributes(const RunSpec& spec) { return get_setting_attributes(spec, spec.sector); }

void expect_same_terms(const std::vector<Term>& terms, const std::vector<Term>& others,
                       const ChainSpec& chain) {
  ASSERT_EQ(terms.size(), others.size());
  for (std::size_t i = 0; i < terms.size(); ++i) {
    EXPECT_EQ(terms[i].ops, others[i].ops);
    EXPECT_EQ(terms[i].coeff, others[i].coeff);
    EXPECT_EQ(terms[i].hc, others[i].hc);
    EXPECT_EQ(get_term_sites(terms[i], make_hilbert_space(chain).lattice),
              get_term_sites(others[i], make_hilbert_space(chain).lattice));
  }
}

TEST(SettingsText, SweepTextGivesTheSameJob) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 100; ++trial) {
    const Job job = parse_job(make_random_settings(random));
    const Job again = parse_job(job.sweep_text);
    ASSERT_EQ(again.points.size(), job.points.size());
    EXPECT_EQ(again.samples, job.samples);
    for (std::size_t i = 0; i < job.points.size(); ++i) {
      const RunSpec& spec = job.points[i].spec;
      EXPECT_EQ(get_attributes(again.points[i].spec), get_attributes(spec));
      expect_same_terms(expand_hamiltonian_terms(again.points[i].spec),
                        expand_hamiltonian_terms(spec), spec.chain);
    }
  }
}

TEST(SettingsText, ConfigRepeatsTheRunToTheLastBit) {
  std::mt19937 random(5);
  QuantumNumbers sector;
  sector.numbers.fill(QuantumNumber::none());
  sector[Symmetry::kReflection] = QuantumNumber::fixed(-1);
  for (int trial = 0; trial < 100; ++trial) {
    const RunSpec spec = parse_job(make_random_settings(random)).points.back().spec;
    const Job job = parse_job(format_config(spec, sector));
    ASSERT_EQ(job.points.size(), 1U);
    EXPECT_FALSE(job.points[0].random);
    const RunSpec& again = job.points[0].spec;
    EXPECT_EQ(again.model, "custom");
    EXPECT_TRUE(again.params.empty());
    EXPECT_EQ(again.chain, spec.chain);
    EXPECT_EQ(again.sector, sector);
    for (const char* name : {"m_max", "bulk", "window_center", "entropy"}) {
      EXPECT_EQ(get_attributes(again).at(name), get_attributes(spec).at(name));
    }
    expect_same_terms(expand_hamiltonian_terms(again), expand_hamiltonian_terms(spec), spec.chain);
    EXPECT_EQ(again.observables->at(0).name, "a \\ \"b\" é");
    expect_same_terms(expand_observable_terms(again, again.observables->at(0)),
                      expand_observable_terms(spec, spec.observables->at(0)), spec.chain);
  }
}

TEST(SettingsText, DamagedTextIsRefusedOrReadConsistently) {
  std::mt19937 random(6);
  const std::string characters = "\"'[]{}=,.:/-e0123456789#\\\n \xC3";
  int refused_count = 0;
  constexpr int kTrials = 1000;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::string text = make_random_settings(random);
    text.replace(random() % text.size(), random() % 2, 1, characters[random() % characters.size()]);
    Job job;
    if (test::capture_input_error([&] { job = parse_job(text); }).empty()) {
      ASSERT_EQ(parse_job(job.sweep_text).output, job.output) << text;
    } else {
      ++refused_count;
    }
  }
  EXPECT_GT(refused_count, kTrials / 2);
  EXPECT_LT(refused_count, kTrials);
}

TEST(SettingAttributes, HoldTheResolvedSettingsAndEveryCoupling) {
  RunSpec spec;
  spec.model = "fermion-tv";
  spec.chain = {.particles = Particles::kFermion, .sites = 10, .particle_count = 7};
  spec.params["V"] = 2;
  QuantumNumbers sector;
  sector.numbers.fill(QuantumNumber::none());
  sector[Symmetry::kMomentum] = QuantumNumber::fixed(5);
  const std::map<std::string, Attribute> stored = get_setting_attributes(spec, sector);
  EXPECT_EQ(stored.at("N"), Attribute(std::int64_t{7}));
  EXPECT_EQ(stored.at("k"), Attribute(std::int64_t{5}));
  EXPECT_EQ(stored.at("m_max"), Attribute(std::int64_t{3}));
  EXPECT_EQ(stored.at("particle_hole"), Attribute(std::string("none")));
  EXPECT_EQ(stored.at("window_center"), Attribute(std::string("mean")));
  EXPECT_EQ(stored.at("param_V"), Attribute(2.0));
  EXPECT_EQ(stored.at("param_t2"), Attribute(0.32));
  EXPECT_FALSE(stored.contains("spin"));
}

}  // namespace
}  // namespace ethmeasure
