
// The linker lets no other file name what is `static`, but it leaves it in the table of symbols.
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define ANY_SIZE ((size_t)-1)

__attribute__((used)) static char scoplab_anchor;
__attribute__((used)) static _Thread_local char scoplab_thread_anchor;

static void *find_static(const char *name, size_t size) {
  static char *file;
  if (!file) {
    int descriptor = open("/proc/self/exe", O_RDONLY);
    file = mmap(NULL, lseek(descriptor, 0, SEEK_END), PROT_READ, MAP_PRIVATE, descriptor, 0);
  }
  Elf64_Sym *found = NULL, *anchor = NULL, *thread_anchor = NULL;
  Elf64_Ehdr *header = (Elf64_Ehdr *)file;
  for (int i = 0; file != MAP_FAILED && i < header->e_shnum; i++) {
    Elf64_Shdr *sections = (Elf64_Shdr *)(file + header->e_shoff), *table = &sections[i];
    if (table->sh_type != SHT_SYMTAB) continue;
    Elf64_Sym *symbols = (Elf64_Sym *)(file + table->sh_offset);
    int is_assembly = 0;
    for (size_t j = 0; j < table->sh_size / sizeof *symbols; j++) {
      char *text = file + sections[table->sh_link].sh_offset + symbols[j].st_name;
      // The symbols of this driver and of the C runtime follow the name of a C file.
      if (ELF64_ST_TYPE(symbols[j].st_info) == STT_FILE) {
        is_assembly = strlen(text) > 2 && strcmp(text + strlen(text) - 2, ".c");
      } else if (!strcmp(text, "scoplab_anchor")) {
        anchor = &symbols[j];
      } else if (!strcmp(text, "scoplab_thread_anchor")) {
        thread_anchor = &symbols[j];
      } else if (is_assembly && !found && (size == ANY_SIZE || size == symbols[j].st_size)) {
        // A name that is taken gets a dot and a number.
        size_t length = strcspn(text, ".");
        if (length == strlen(name) && !memcmp(text, name, length)) found = &symbols[j];
      }
    }
  }
  if (!found || !anchor) {
    fprintf(stderr, "`%s` is not in this program's table of symbols; link it without -s\n", name);
    exit(1);
  }
  if (ELF64_ST_TYPE(found->st_info) == STT_TLS)
    return (void *)((size_t)&scoplab_thread_anchor - thread_anchor->st_value + found->st_value);
  return (void *)((size_t)&scoplab_anchor - anchor->st_value + found->st_value);
}
