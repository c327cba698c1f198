package rowshunt.hop;

import static org.apache.hop.core.util.Utils.isEmpty;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.apache.commons.vfs2.FileObject;
import org.apache.commons.vfs2.Selectors;
import org.apache.hop.core.Const;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.variables.IVariables;
import org.apache.hop.core.vfs.HopVfs;
import rowshunt.Outcome;
import rowshunt.Router;
import rowshunt.RouterBuilder;
import rowshunt.RowWriter;
import rowshunt.Vm;

/** A transform's conditions, compiled for its input. The dialog and the checks compile them too. */
final class RowRouter implements AutoCloseable {
  private final Router router;
  private final Vm vm;
  private final List<String> targets;
  private final FieldReader[] fields;

  RowRouter(RouteRowsMeta meta, IRowMeta input, IVariables variables) throws HopException {
    router = compile(meta, input, variables);
    targets = targets(meta, router.streams());
    List<String> hopConditions =
        router.conditions().stream().filter(text -> text.strip().startsWith("<")).toList();
    FieldOptions options = new FieldOptions(input, variables);
    for (String xml : hopConditions) {
      options.check(xml);
    }
    int[] positions = router.positions();
    fields = new FieldReader[positions.length];
    for (int at = 0; at < fields.length; at++) {
      int position = positions[at];
      fields[at] =
          new FieldReader(input.getValueMeta(position), position, options.tellsNull(position));
    }
    vm = router.vm();
  }

  /** The names of the streams in the transform's rules file. */
  static List<String> fileStreams(RouteRowsMeta meta, IRowMeta input, IVariables variables)
      throws HopException {
    RouteRowsMeta fileAlone = meta.clone();
    fileAlone.getStreams().clear();
    try (Router router = compile(fileAlone, input, variables)) {
      return router.streams();
    }
  }

  Outcome route(Object[] row) {
    RowWriter out = vm.newRow();
    for (FieldReader field : fields) {
      field.put(row, out);
    }
    return vm.route(out);
  }

  /** The name of each stream's target, which is null or empty if it has none. */
  List<String> targets() {
    return targets;
  }

  List<String> warnings() {
    return router.warnings();
  }

  @Override
  public void close() {
    vm.close();
    router.close();
  }

  private static Router compile(RouteRowsMeta meta, IRowMeta input, IVariables variables)
      throws HopException {
    try {
      RouterBuilder builder = Router.builder();
      builder.schema(input.getValueMetaList().stream().map(FieldReader::declaration).toList());
      builder.setByDefault("zone", TimeZone.getDefault().toZoneId());
      builder.set("first_match", meta.isFirstMatch());
      for (String name : variables.getVariableNames()) {
        if (variables.getVariable(name) != null) {
          builder.parameter(name, variables.getVariable(name));
        }
      }
      for (SettingLine setting : meta.getSettings()) {
        if (!isEmpty(setting.getName())) {
          builder.set(setting.getName(), variables.resolve(Const.NVL(setting.getValue(), "")));
        }
      }
      for (int line = 0; line < meta.getStreams().size(); line++) {
        String condition = meta.getStreams().get(line).getCondition();
        if (!isEmpty(condition)) {
          builder.stream(meta.streamName(line), condition);
        }
      }
      if (!isEmpty(meta.getRulesFile())) {
        String step = isEmpty(meta.getRulesStep()) ? null : variables.resolve(meta.getRulesStep());
        builder.rules(localCopy(variables.resolve(meta.getRulesFile()), variables), step);
      }
      return builder.build();
    } catch (IllegalArgumentException e) {
      throw new HopException(e.getMessage());
    }
  }

  /** A file of any of Hop's file systems. A local file is not copied. */
  private static Path localCopy(String name, IVariables variables) throws HopException {
    try (FileObject file = HopVfs.getFileObject(name, variables)) {
      return file.getFileSystem().replicateFile(file, Selectors.SELECT_SELF).toPath();
    } catch (IOException e) {
      throw new HopException("Cannot read the rules file " + name, e);
    }
  }

  /** Pairs the streams with the table's lines. A mismatch is refused, as it would lose rows. */
  private static List<String> targets(RouteRowsMeta meta, List<String> streams)
      throws HopException {
    Map<String, String> byStream = new HashMap<>();
    for (int line = 0; line < meta.getStreams().size(); line++) {
      String name = meta.streamName(line);
      if (!streams.contains(name)) {
        throw new HopException("`" + name + "` has no condition, here or in a rules file");
      } else if (byStream.containsKey(name)) {
        throw new HopException("The table has two lines for `" + name + "`");
      }
      byStream.put(name, meta.getStreams().get(line).getTarget());
    }
    if (meta.targets().isEmpty()) {
      if (streams.size() != 1) {
        throw new HopException(
            "With no targets there must be one condition, not " + streams.size());
      }
      return List.of();
    }
    List<String> targets = new ArrayList<>();
    for (String stream : streams) {
      if (!byStream.containsKey(stream)) {
        throw new HopException(
            "The rules file's stream `" + stream + "` needs a line in the table");
      }
      targets.add(byStream.get(stream));
    }
    if (targets.stream().allMatch(target -> isEmpty(target)) && isEmpty(meta.getDefaultTarget())) {
      throw new HopException("Only the rows that fail have a target, so all others would be lost");
    }
    return targets;
  }
}
