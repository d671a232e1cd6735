#include "cxx_model.h"

#include "names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

using namespace llvm;

namespace sd3
{
namespace
{

// Sizes and offsets that libstdc++'s ABI fixes.
constexpr uint64_t treeNodeSize = 32;
constexpr uint64_t listNodeSize = 16;
constexpr uint64_t nextLink = 0;
constexpr uint64_t previousLink = 8;
constexpr uint64_t rehashPolicySize = 16;
constexpr uint64_t errorObjectSize = 16;
constexpr uint64_t stringLength = 8;

// The steps from which a row is made. Each is marked before the call, unless it uses the result.
class RuntimeCall
{
  public:
    RuntimeCall(Marking &marking, CallBase &call) : marking(marking), call(call), builder(&call)
    {
    }

    Value *argument(unsigned index) const
    {
        return call.getArgOperand(index);
    }

    bool takesLast(StringRef mangledTypes) const
    {
        return call.getCalledOperand()->getName().ends_with(mangledTypes);
    }

    void apply(const Effect &effect)
    {
        markLibraryCall(marking, call, {effect});
    }

    void read(Value *pointer, uint64_t size)
    {
        marking.access(builder, call, SD3_READ, pointer, builder.getInt64(size));
    }

    void write(Value *pointer, uint64_t size)
    {
        marking.access(builder, call, SD3_WRITE, pointer, builder.getInt64(size));
    }

    void update(Value *pointer, uint64_t size)
    {
        read(pointer, size);
        write(pointer, size);
    }

    void release()
    {
        mark(builder, SD3_FREE, 0, argument(0),
             callRuntime(builder, "deleted_size", builder.getInt64Ty(), argument(0)));
    }

    // Rebalancing may move any node, so a tree's header stands for its whole shape.
    void readTree()
    {
        read(callRuntime(builder, "tree_header", builder.getPtrTy(), argument(0)), treeNodeSize);
    }

    // Cuts a list on one side of a node, which changes the links both ways.
    void cutList(unsigned node, uint64_t link)
    {
        Value *neighbour = field(builder.getPtrTy(), argument(node), link);
        update(builder.CreatePtrAdd(argument(node), builder.getInt64(link)), sizeof(void *));
        update(builder.CreatePtrAdd(neighbour, builder.getInt64(previousLink - link)),
               sizeof(void *));
    }

    // The last argument, if it is a `const char *` or a `const std::string &`.
    void readText()
    {
        auto last = static_cast<int>(call.arg_size() - 1);
        StringRef name = call.getCalledOperand()->getName();
        if (takesLast("PKc"))
            return apply({Action::Read, last, Extent::String});
        if (!name.contains("RKNSt7__cxx1112basic_stringI") || call.arg_size() != 2)
            return;
        read(argument(1), stringLength + sizeof(size_t));
        marking.access(builder, call, SD3_READ, field(builder.getPtrTy(), argument(1), 0),
                       field(builder.getInt64Ty(), argument(1), stringLength));
    }

    // The runtime calls it when the exception has been handled.
    void checkDestructor(bool (*isModelled)(const Value &))
    {
        if (!isa<ConstantPointerNull>(argument(2)) && !isModelled(*argument(2)))
            apply({Action::CallBack, 2});
    }

  private:
    Value *field(Type *type, Value *object, uint64_t offset)
    {
        return builder.CreateLoad(type, builder.CreatePtrAdd(object, builder.getInt64(offset)));
    }

    Marking &marking;
    CallBase &call;
    IRBuilder<> builder;
};

using Model = void (*)(RuntimeCall &);

// Names have no template arguments, and are separated by commas. `C::*` is any member of C.
struct CxxRow {
    StringRef names;
    unsigned leastArguments;
    Model model;
};

const CxxRow *findCxxRow(const Value &callee);

std::vector<CxxRow> languageRows()
{
    return {
        {"__cxa_begin_catch,__cxa_end_catch,__cxa_rethrow,__cxa_get_exception_ptr,"
         "__cxa_free_exception,__cxa_guard_abort,__cxa_bad_cast,__cxa_bad_typeid,"
         "__cxa_throw_bad_array_new_length,std::terminate,std::uncaught_exceptions,"
         "std::allocator::*,std::__throw_*,std::exception::*,std::bad_alloc::*",
         0, [](RuntimeCall &) {}},
        {"operator new,operator new[],__cxa_allocate_exception", 1,
         [](RuntimeCall &c) { c.apply({Action::Allocate, Result, Extent::Count, 0}); }},
        {"operator delete,operator delete[]", 1, [](RuntimeCall &c) { c.release(); }},
        {"__cxa_throw", 3,
         [](RuntimeCall &c) {
             c.checkDestructor([](const Value &callee) { return findCxxRow(callee) != nullptr; });
         }},
        {"std::logic_error::*,std::domain_error::*,std::invalid_argument::*,std::length_error::*,"
         "std::out_of_range::*,std::runtime_error::*,std::range_error::*,std::overflow_error::*,"
         "std::underflow_error::*",
         1,
         [](RuntimeCall &c) {
             c.readText();
             if (c.takesLast("4whatEv"))
                 c.read(c.argument(0), errorObjectSize);
             else
                 c.write(c.argument(0), errorObjectSize);
         }},
        // Which iteration initializes a static variable can decide its value.
        {"__cxa_guard_acquire,__cxa_guard_release", 1,
         [](RuntimeCall &c) { c.update(c.argument(0), 1); }},
        {"__dynamic_cast", 1, [](RuntimeCall &c) { c.read(c.argument(0), sizeof(void *)); }},
        {"__cxa_atexit,__cxa_thread_atexit,std::chrono::system_clock::now,"
         "std::chrono::steady_clock::now,std::random_device::*",
         0, [](RuntimeCall &c) { c.apply({Action::HiddenState}); }},
        {"std::thread::_M_start_thread,std::thread::join,std::thread::detach,"
         "std::condition_variable::wait,std::condition_variable::notify_one,"
         "std::condition_variable::notify_all,std::__atomic_futex_unsigned_base::*",
         0, [](RuntimeCall &c) { c.apply({Action::Synchronize}); }},
    };
}

std::vector<CxxRow> containerRows()
{
    return {
        {"std::_Rb_tree_increment,std::_Rb_tree_decrement", 1,
         [](RuntimeCall &c) { c.readTree(); }},
        {"std::_Rb_tree_insert_and_rebalance", 4,
         [](RuntimeCall &c) {
             c.write(c.argument(1), treeNodeSize);
             c.update(c.argument(2), treeNodeSize);
             c.update(c.argument(3), treeNodeSize);
         }},
        {"std::_Rb_tree_rebalance_for_erase", 2,
         [](RuntimeCall &c) {
             c.update(c.argument(0), treeNodeSize);
             c.update(c.argument(1), treeNodeSize);
         }},
        {"std::__detail::_List_node_base::_M_hook", 2,
         [](RuntimeCall &c) {
             c.write(c.argument(0), listNodeSize);
             c.cutList(1, previousLink);
         }},
        {"std::__detail::_List_node_base::_M_unhook", 1,
         [](RuntimeCall &c) {
             c.cutList(0, previousLink);
             c.cutList(0, nextLink);
         }},
        {"std::__detail::_List_node_base::_M_transfer", 3,
         [](RuntimeCall &c) {
             for (unsigned node : {0U, 1U, 2U})
                 c.cutList(node, previousLink);
         }},
        {"std::__detail::_List_node_base::swap", 2,
         [](RuntimeCall &c) {
             for (unsigned head : {0U, 1U})
                 for (uint64_t link : {nextLink, previousLink})
                     c.cutList(head, link);
         }},
        {"std::__detail::_Prime_rehash_policy::*", 1,
         [](RuntimeCall &c) { c.update(c.argument(0), rehashPolicySize); }},
        {"std::_Hash_bytes,std::_Fnv_hash_bytes", 2,
         [](RuntimeCall &c) { c.apply({Action::Read, 0, Extent::Count, 1}); }},
    };
}

// What is printed is read, since that may be all that keeps a variable alive.
std::vector<CxxRow> streamRows()
{
    return {
        {"std::operator<<", 2,
         [](RuntimeCall &c) {
             c.apply({Action::OrderedIo});
             c.readText();
         }},
        {"std::__ostream_insert,std::ostream::write", 3,
         [](RuntimeCall &c) {
             c.apply({Action::OrderedIo});
             c.apply({Action::Read, 1, Extent::Count, 2});
         }},
        {"std::operator>>,std::getline,std::endl,std::ends,std::flush,std::ws,"
         "std::__istream_extract,std::ostream::*,std::istream::*,std::iostream::*,std::ios_base::*,"
         "std::basic_ios::*,std::basic_ostream::*,std::basic_istream::*,std::basic_iostream::*,"
         "std::basic_streambuf::*,std::basic_filebuf::*,std::basic_ifstream::*,"
         "std::basic_ofstream::*,std::basic_fstream::*,std::basic_stringbuf::*,"
         "std::basic_istringstream::*,std::basic_ostringstream::*,std::basic_stringstream::*",
         0, [](RuntimeCall &c) { c.apply({Action::OrderedIo}); }},
    };
}

StringMap<CxxRow> buildCxxTable()
{
    StringMap<CxxRow> table;
    for (const std::vector<CxxRow> &rows : {languageRows(), containerRows(), streamRows()})
        for (const CxxRow &row : rows)
            for (StringRef name : split(row.names, ','))
                table[name] = row;
    return table;
}

const CxxRow *findCxxRow(const Value &callee)
{
    static const StringMap<CxxRow> table = buildCxxTable();
    const auto *function = dyn_cast<Function>(&callee);
    if (!function || !function->isDeclaration())
        return nullptr;
    std::string name = nameOfSymbol(function->getName());
    auto row = table.find(StringRef(name).starts_with("std::__throw_") ? "std::__throw_*" : name);
    if (row == table.end())
        row = table.find((StringRef(name).rsplit("::").first + "::*").str());
    return row == table.end() ? nullptr : &row->second;
}

// A program's own forms of `new` and `delete`, with more arguments, may do anything.
bool isPlacementForm(StringRef symbol)
{
    bool isNew = symbol.consume_front("_Znwm") || symbol.consume_front("_Znam");
    if (!isNew && !symbol.consume_front("_ZdlPv") && !symbol.consume_front("_ZdaPv"))
        return false;
    if (!isNew)
        symbol.consume_front("m");
    symbol.consume_front("St11align_val_t");
    symbol.consume_front("RKSt9nothrow_t");
    return !symbol.empty();
}

} // namespace

bool markCxxRuntimeCall(Marking &marking, CallBase &call)
{
    const CxxRow *row = findCxxRow(*call.getCalledOperand());
    if (!row || call.arg_size() < row->leastArguments || call.isMustTailCall() ||
        isPlacementForm(call.getCalledOperand()->getName()))
        return false;
    RuntimeCall modelled(marking, call);
    row->model(modelled);
    return true;
}

} // namespace sd3
