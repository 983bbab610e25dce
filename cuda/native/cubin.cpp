/* The container is the one that ptxas 12.0 writes for sm_90, without its debugging sections. Every
 * driver from 525 on loads that. CUDA 13 writes a newer container, so none of this is taken from
 * the toolkit that builds hashwarp. */
#include "cuda/native/cubin.h"

#include "cuda/kernel/kernel.h"
#include "cuda/native/encoding.h"
#include "cuda/native/frame.h"

#include <elf.h>

namespace native
{
namespace
{

constexpr uint32_t cuda_release = 120, architecture = 90;
constexpr uint8_t cuda_os_abi = 0x33, cuda_abi_version = 7;
/* These say that addresses have 64 bits and that textures are of the unified kind. */
constexpr uint32_t header_flags = 0x500;
/* This marks a function's symbol as a kernel that the host may launch. */
constexpr uint8_t entry_point = 0x10;

constexpr uint32_t instruction_size = 16, parameter_size = sizeof(kernel_arguments);

enum section_index : uint16_t {
    SECTION_NAMES = 1,
    SYMBOL_NAMES,
    SYMBOLS,
    MODULE_ATTRIBUTES,
    KERNEL_ATTRIBUTES,
    CODE,
    CONSTANTS,
    SECTION_COUNT
};

enum symbol_index : uint32_t {
    CODE_SYMBOL = 1,
    CONSTANTS_SYMBOL,
    KERNEL_SYMBOL,
};

/* NVIDIA's tools show these with the prefix EIATTR_. */
enum attribute_kind : uint8_t {
    PARAM_CBANK = 0x0a,
    FRAME_SIZE = 0x11,
    MIN_STACK_SIZE = 0x12,
    KPARAM_INFO = 0x17,
    CBANK_PARAM_SIZE = 0x19,
    MAXREG_COUNT = 0x1b,
    EXIT_INSTR_OFFSETS = 0x1c,
    MAX_STACK_SIZE = 0x23,
    REGCOUNT = 0x2f,
    CUDA_API_VERSION = 0x37,
};

template <class type> std::string bytes_of(const type &value)
{
    return {reinterpret_cast<const char *>(&value), sizeof value};
}

/* An attribute begins with a byte for its format and a byte for its kind. */
std::string short_attribute(attribute_kind kind, uint16_t value)
{
    return std::string{3, char(kind)} + bytes_of(value);
}

std::string long_attribute(attribute_kind kind, std::initializer_list<uint32_t> words)
{
    std::string out = std::string{4, char(kind)} + bytes_of(uint16_t(4 * words.size()));
    for (uint32_t word : words)
        out += bytes_of(word);
    return out;
}

std::string module_attributes(const program &kernel)
{
    std::string out = long_attribute(REGCOUNT, {KERNEL_SYMBOL, kernel.register_count});
    for (attribute_kind stack : {MAX_STACK_SIZE, MIN_STACK_SIZE, FRAME_SIZE})
        out += long_attribute(stack, {KERNEL_SYMBOL, 0});
    return out;
}

std::string kernel_attributes(const program &kernel)
{
    constexpr uint32_t in_parameter_bank = 0x1f000;
    auto exit = uint32_t(kernel.code.size() - 1) * instruction_size;
    return long_attribute(CUDA_API_VERSION, {cuda_release}) +
           long_attribute(KPARAM_INFO, {0, 0, parameter_size << 18 | in_parameter_bank}) +
           short_attribute(MAXREG_COUNT, 255) + long_attribute(EXIT_INSTR_OFFSETS, {exit}) +
           short_attribute(CBANK_PARAM_SIZE, parameter_size) +
           long_attribute(PARAM_CBANK,
                          {CONSTANTS_SYMBOL, parameter_size << 16 | frame::parameter_address});
}

/* The card fetches ahead. So, as in NVIDIA's cubins, the code is followed by a branch to itself and
 * by at least eight NOPs, up to the end of a line of the cache. */
std::string padded_code(std::vector<instruction> code)
{
    code.push_back({BRA, {}, {}, static_cast<uint32_t>(code.size())});
    code.resize((code.size() + 15) / 8 * 8);
    std::string out;
    for (uint64_t word : encode(code))
        out += bytes_of(word);
    return out;
}

class elf_writer
{
  public:
    /* Returns where the name begins in the table of names, which serves sections and symbols. */
    uint32_t name(const std::string &text)
    {
        names += text + '\0';
        return uint32_t(names.size() - text.size() - 1);
    }

    /* The offset and the size in `header` are filled in here. */
    void add(section_index index, Elf64_Shdr header, const std::string &content)
    {
        header.sh_offset = append(content, header.sh_addralign);
        header.sh_size = content.size();
        sections[index] = header;
    }

    std::string finish()
    {
        uint32_t first = name(".shstrtab"), second = name(".strtab");
        add(SECTION_NAMES, {first, SHT_STRTAB, 0, 0, 0, 0, 0, 0, 1, 0}, names);
        add(SYMBOL_NAMES, {second, SHT_STRTAB, 0, 0, 0, 0, 0, 0, 1, 0}, names);
        size_t section_table = append(bytes_of(sections), 8), segment_table = file.size();

        constexpr uint16_t segment_count = 4;
        constexpr size_t table_size = segment_count * sizeof(Elf64_Phdr);
        const Elf64_Shdr &code = sections[CODE], &constants = sections[CONSTANTS];
        const Elf64_Phdr segments[segment_count] = {
            {PT_PHDR, PF_R, segment_table, 0, 0, table_size, table_size, 8},
            {PT_LOAD, PF_R, segment_table, 0, 0, table_size, table_size, 8},
            {PT_LOAD, PF_R | PF_X, code.sh_offset, 0, 0, code.sh_size, code.sh_size, 8},
            {PT_LOAD, PF_R, constants.sh_offset, 0, 0, constants.sh_size, constants.sh_size, 8},
        };
        append(bytes_of(segments), 8);

        Elf64_Ehdr header = {};
        std::string identity = {ELFCLASS64, ELFDATA2LSB, EV_CURRENT, cuda_os_abi, cuda_abi_version};
        (ELFMAG + identity).copy(reinterpret_cast<char *>(header.e_ident), EI_NIDENT);
        header.e_type = ET_EXEC;
        header.e_machine = EM_CUDA;
        header.e_version = cuda_release;
        header.e_flags = architecture << 16 | header_flags | architecture;
        header.e_ehsize = sizeof header;
        header.e_phoff = segment_table;
        header.e_phentsize = sizeof(Elf64_Phdr);
        header.e_phnum = segment_count;
        header.e_shoff = section_table;
        header.e_shentsize = sizeof(Elf64_Shdr);
        header.e_shnum = SECTION_COUNT;
        header.e_shstrndx = SECTION_NAMES;
        return file.replace(0, sizeof header, bytes_of(header));
    }

  private:
    std::string file = std::string(sizeof(Elf64_Ehdr), '\0'), names = std::string(1, '\0');
    Elf64_Shdr sections[SECTION_COUNT] = {};

    size_t append(const std::string &content, size_t alignment)
    {
        file.resize((file.size() + alignment - 1) / alignment * alignment);
        file += content;
        return file.size() - content.size();
    }
};

} // namespace

std::string pack_cubin(const std::string &entry, const program &kernel)
{
    elf_writer elf;
    std::string code = padded_code(kernel.code);
    uint32_t code_name = elf.name(".text." + entry);
    uint32_t constants_name = elf.name(".nv.constant0." + entry);
    const Elf64_Sym symbols[] = {
        {},
        {code_name, STT_SECTION, 0, CODE, 0, 0},
        {constants_name, STT_SECTION, 0, CONSTANTS, 0, 0},
        {elf.name(entry), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), entry_point, CODE, 0, code.size()},
    };
    /* A header has a name, a type, flags, three fields that are 0 here, a link, an info field, an
     * alignment and the size of an entry. */
    elf.add(SYMBOLS,
            {elf.name(".symtab"), SHT_SYMTAB, 0, 0, 0, 0, SYMBOL_NAMES, KERNEL_SYMBOL, 8,
             sizeof(Elf64_Sym)},
            bytes_of(symbols));
    elf.add(MODULE_ATTRIBUTES, {elf.name(".nv.info"), SHT_LOPROC, 0, 0, 0, 0, SYMBOLS, 0, 4, 0},
            module_attributes(kernel));
    elf.add(KERNEL_ATTRIBUTES,
            {elf.name(".nv.info." + entry), SHT_LOPROC, 0, 0, 0, 0, SYMBOLS, CODE, 4, 0},
            kernel_attributes(kernel));
    elf.add(CODE,
            {code_name, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 0, 0, 0, SYMBOLS, KERNEL_SYMBOL,
             128, 0},
            code);
    elf.add(CONSTANTS, {constants_name, SHT_PROGBITS, SHF_ALLOC, 0, 0, 0, 0, CODE, 4, 0},
            std::string(frame::parameter_address + parameter_size, '\0'));
    return elf.finish();
}

} // namespace native
