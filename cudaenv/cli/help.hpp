#pragma once

#include "cli/command.hpp"

namespace cudaenv::cli {

std::string overview();
std::string help_for(const Command& command);
/// What to type instead of a word that is no command.
std::string suggestion_for(const std::string& word);

}  // namespace cudaenv::cli
