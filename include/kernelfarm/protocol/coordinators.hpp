#pragma once

#include <boost/describe/class.hpp>

#include <map>
#include <string>
#include <vector>

#include "kernelfarm/base/time.hpp"

/// The messages about the coordinators that serve one farm.
namespace kernelfarm::protocol {

/// A digest of what each section of a configuration means, by the section's name.
using SectionDigests = std::map<std::string, std::string>;

/// What a coordinator tells the others of itself.
struct CoordinatorFacts {
  std::string name;  ///< "HOST:PORT".
  std::string version;
  SectionDigests sections;
};
BOOST_DESCRIBE_STRUCT(CoordinatorFacts, (), (name, version, sections))

struct Coordinator {
  std::string name;
  std::string version;
  bool online = true;
  bool answering = false;  ///< Whether the list is its reply.
  Time last_seen_at;
  std::vector<std::string> duties;
  std::vector<std::string> differs_in;  ///< The sections that are not as the answering one's.
};
BOOST_DESCRIBE_STRUCT(Coordinator, (),
                      (name, version, online, answering, last_seen_at, duties, differs_in))

struct CoordinatorList {
  std::vector<Coordinator> coordinators;
  std::vector<std::string> differing_sections;  ///< Those on which the online ones disagree.
};
BOOST_DESCRIBE_STRUCT(CoordinatorList, (), (coordinators, differing_sections))

}  // namespace kernelfarm::protocol
