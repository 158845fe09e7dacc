#include "doctor/translations.hpp"

#include <bitset>
#include <cstdint>
#include <cstring>
#include <vector>

namespace cudaenv::doctor {
namespace {

constexpr std::string_view no_file = "No such file or directory";
constexpr std::string_view no_permission = "Permission denied";
constexpr std::string_view no_command = "command not found";

const std::vector<Translation>& translations() {
  static const std::vector<Translation> all{
      {"没有那个文件或目录", no_file},
      {"沒有此一檔案或目錄", no_file},
      {"そのようなファイルやディレクトリはありません", no_file},
      {"그런 파일이나 디렉터리가 없습니다", no_file},
      {"Нет такого файла или каталога", no_file},
      {"Datei oder Verzeichnis nicht gefunden", no_file},
      {"Aucun fichier ou dossier de ce type", no_file},
      {"No existe el fichero o el directorio", no_file},
      {"Arquivo ou diretório inexistente", no_file},
      {"File o directory non esistente", no_file},
      {"No existe el archivo o el directorio", no_file},
      {"Aucun fichier ou dossier de ce nom", no_file},
      {"权限不够", no_permission},
      {"拒絕不符權限的操作", no_permission},
      {"許可がありません", no_permission},
      {"허가 거부", no_permission},
      {"Отказано в доступе", no_permission},
      {"Keine Berechtigung", no_permission},
      {"Permission non accordée", no_permission},
      {"Permiso denegado", no_permission},
      {"Permissão negada", no_permission},
      {"Permesso negato", no_permission},
      {"未找到命令", no_command},
      {"指令找不到", no_command},
      {"コマンドが見つかりません", no_command},
      {"명령어를 찾을 수 없음", no_command},
      {"команда не найдена", no_command},
      {"Kommando nicht gefunden.", no_command},
      {"commande introuvable", no_command},
      {"orden no encontrada", no_command},
      {"comando não encontrado", no_command},
      {"comando non trovato", no_command},
      {"命令未找到", no_command},
      {"Kommando nicht gefunden", no_command},
  };
  return all;
}

constexpr std::size_t bytes_hashed = sizeof(std::uint64_t);  // No translation is shorter.
constexpr std::size_t hashes = 65521;

std::size_t hash_of_ending(std::string_view text) {
  std::uint64_t ending = 0;
  std::memcpy(&ending, &text[text.size() - bytes_hashed], bytes_hashed);
  return ending % hashes;
}

}  // namespace

const Translation* translation_ending(std::string_view line) {
  // Every line of a log comes here, and few get past this.
  static const auto endings = [] {
    std::bitset<hashes> known;
    for (const Translation& one : translations()) known.set(hash_of_ending(one.local));
    return known;
  }();
  if (line.size() < bytes_hashed || !endings[hash_of_ending(line)]) return nullptr;
  for (const Translation& one : translations()) {
    if (line.ends_with(one.local)) return &one;
  }
  return nullptr;
}

}  // namespace cudaenv::doctor
