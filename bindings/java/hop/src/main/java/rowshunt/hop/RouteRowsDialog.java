package rowshunt.hop;

import static org.apache.hop.core.util.Utils.isEmpty;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hop.core.Const;
import org.apache.hop.core.Props;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.variables.IVariables;
import org.apache.hop.pipeline.PipelineMeta;
import org.apache.hop.ui.core.PropsUi;
import org.apache.hop.ui.core.dialog.BaseDialog;
import org.apache.hop.ui.core.widget.ColumnInfo;
import org.apache.hop.ui.core.widget.TableView;
import org.apache.hop.ui.core.widget.TextVar;
import org.apache.hop.ui.pipeline.transform.BaseTransformDialog;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.CCombo;
import org.eclipse.swt.layout.FormAttachment;
import org.eclipse.swt.layout.FormData;
import org.eclipse.swt.layout.FormLayout;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.layout.GridLayout;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.TableItem;
import org.eclipse.swt.widgets.Text;
import rowshunt.Router;

/** The transform's dialog. It compiles the conditions as they are edited, and shows any mistake. */
public class RouteRowsDialog extends BaseTransformDialog {
  /** The pause in typing after which the conditions are compiled. */
  private static final int PAUSE_MILLIS = 400;

  private final RouteRowsMeta meta;
  private final Runnable compiler = this::compile;
  private IRowMeta inputFields;

  private Composite form;
  private TableView streams;
  private TableView settings;
  private TextVar rulesFile;
  private TextVar rulesStep;
  private TextVar reasonField;
  private CCombo defaultTarget;
  private CCombo failedTarget;
  private Button firstMatch;
  private Text messages;

  public RouteRowsDialog(
      Shell parent, IVariables variables, RouteRowsMeta meta, PipelineMeta pipelineMeta) {
    super(parent, variables, meta, pipelineMeta);
    this.meta = meta;
  }

  @Override
  public String open() {
    shell = new Shell(getParent(), SWT.DIALOG_TRIM | SWT.RESIZE | SWT.MIN | SWT.MAX);
    PropsUi.setLook(shell);
    setShellImage(shell, meta);
    shell.setText("Route rows (rowshunt)");
    FormLayout layout = new FormLayout();
    layout.marginWidth = PropsUi.getFormMargin();
    layout.marginHeight = PropsUi.getFormMargin();
    shell.setLayout(layout);
    wOk = button("OK", this::ok);
    wGet = button("Get the file's streams", this::addFileStreams);
    wCancel = button("Cancel", this::cancel);
    setButtonPositions(new Button[] {wOk, wGet, wCancel}, PropsUi.getMargin(), null);

    form = new Composite(shell, SWT.NONE);
    PropsUi.setLook(form);
    form.setLayout(new GridLayout(2, false));
    FormData aboveButtons = new FormData();
    aboveButtons.left = new FormAttachment(0);
    aboveButtons.top = new FormAttachment(0);
    aboveButtons.right = new FormAttachment(100);
    aboveButtons.bottom = new FormAttachment(wOk, -PropsUi.getMargin());
    form.setLayoutData(aboveButtons);
    layOut(pipelineMeta.getNextTransformNames(transformMeta));
    compile();
    BaseDialog.defaultShellHandling(shell, c -> ok(), c -> cancel());
    return transformName;
  }

  private void layOut(String[] targets) {
    label("Transform name");
    wTransformName = fill(new Text(form, SWT.BORDER));
    wTransformName.setText(transformName);

    streams =
        table(
            "Streams",
            170,
            meta.getStreams().stream()
                .map(line -> cells(line.getName(), line.getCondition(), line.getTarget()))
                .toList(),
            new ColumnInfo("Name (optional)", ColumnInfo.COLUMN_TYPE_TEXT),
            new ColumnInfo("Condition (Spark SQL or Hop XML)", ColumnInfo.COLUMN_TYPE_TEXT),
            new ColumnInfo("Target transform", ColumnInfo.COLUMN_TYPE_CCOMBO, targets));
    label("First match only");
    firstMatch = fill(new Button(form, SWT.CHECK));
    firstMatch.setSelection(meta.isFirstMatch());
    defaultTarget = choice("Target for rows that match nothing", targets, meta.getDefaultTarget());
    failedTarget = choice("Target for rows that fail", targets, meta.getFailedTarget());
    reasonField = text("New field for the reason", meta.getReasonField());
    rulesFile = text("Rules file", meta.getRulesFile());
    rulesStep = text("Filter to take from that file", meta.getRulesStep());
    String[] names = Router.settings().keySet().toArray(new String[0]);
    settings =
        table(
            "Settings",
            110,
            meta.getSettings().stream()
                .map(line -> cells(line.getName(), line.getValue()))
                .toList(),
            new ColumnInfo("Setting or limit", ColumnInfo.COLUMN_TYPE_CCOMBO, names),
            new ColumnInfo("Value", ColumnInfo.COLUMN_TYPE_TEXT));

    messages = new Text(form, SWT.BORDER | SWT.READ_ONLY | SWT.MULTI | SWT.V_SCROLL | SWT.H_SCROLL);
    PropsUi.setLook(messages, Props.WIDGET_STYLE_FIXED);
    messages.setLayoutData(wide(130));
  }

  private void compile() {
    if (shell.isDisposed()) {
      return;
    }
    try (RowRouter router = new RowRouter(edited(), inputFields(), variables)) {
      List<String> warnings = router.warnings();
      messages.setText(
          warnings.isEmpty() ? "The conditions compile." : String.join("\n", warnings));
    } catch (HopException e) {
      messages.setText(e.getSuperMessage());
    }
  }

  private void addFileStreams() {
    try {
      RouteRowsMeta edited = edited();
      List<String> names = new ArrayList<>(RowRouter.fileStreams(edited, inputFields(), variables));
      edited.getStreams().forEach(line -> names.remove(line.getName()));
      names.forEach(name -> streams.add(name, "", ""));
      tidy(streams);
      compile();
    } catch (HopException e) {
      messages.setText(e.getSuperMessage());
    }
  }

  /** Finding the fields may query a database, so it is done once. */
  private IRowMeta inputFields() throws HopException {
    if (inputFields == null) {
      inputFields = pipelineMeta.getPrevTransformFields(variables, transformMeta);
    }
    return inputFields;
  }

  private RouteRowsMeta edited() {
    RouteRowsMeta edited = new RouteRowsMeta();
    store(edited);
    return edited;
  }

  private void store(RouteRowsMeta into) {
    into.setStreams(new ArrayList<>());
    for (TableItem item : streams.getNonEmptyItems()) {
      into.getStreams().add(new StreamLine(item.getText(1), item.getText(2), item.getText(3)));
    }
    into.setSettings(new ArrayList<>());
    for (TableItem item : settings.getNonEmptyItems()) {
      into.getSettings().add(new SettingLine(item.getText(1), item.getText(2)));
    }
    into.setFirstMatch(firstMatch.getSelection());
    into.setDefaultTarget(defaultTarget.getText());
    into.setFailedTarget(failedTarget.getText());
    into.setReasonField(reasonField.getText());
    into.setRulesFile(rulesFile.getText());
    into.setRulesStep(rulesStep.getText());
  }

  /** A mistake does not keep the dialog open: variables and injection may fill gaps at run time. */
  private void ok() {
    if (!isEmpty(wTransformName.getText())) {
      transformName = wTransformName.getText();
      store(meta);
      meta.resetTransformIoMeta();
      meta.setChanged();
      dispose();
    }
  }

  private void cancel() {
    transformName = null;
    dispose();
  }

  private void compileSoon() {
    shell.getDisplay().timerExec(PAUSE_MILLIS, compiler);
  }

  private TableView table(String title, int height, List<String[]> lines, ColumnInfo... columns) {
    Label label = new Label(form, SWT.NONE);
    PropsUi.setLook(label);
    label.setText(title);
    label.setLayoutData(new GridData(SWT.LEFT, SWT.CENTER, false, false, 2, 1));
    int style = SWT.BORDER | SWT.FULL_SELECTION | SWT.MULTI;
    TableView table = new TableView(variables, form, style, columns, 0, e -> compileSoon(), props);
    table.setLayoutData(wide(height));
    lines.forEach(table::add);
    tidy(table);
    return table;
  }

  private CCombo choice(String title, String[] items, String value) {
    label(title);
    CCombo combo = fill(new CCombo(form, SWT.BORDER));
    combo.setItems(items);
    combo.setText(Const.NVL(value, ""));
    combo.addModifyListener(e -> compileSoon());
    return combo;
  }

  private TextVar text(String title, String value) {
    label(title);
    TextVar text = fill(new TextVar(variables, form, SWT.BORDER));
    text.setText(Const.NVL(value, ""));
    text.addModifyListener(e -> compileSoon());
    return text;
  }

  private void label(String text) {
    Label label = new Label(form, SWT.NONE);
    PropsUi.setLook(label);
    label.setText(text);
    label.setLayoutData(new GridData(SWT.RIGHT, SWT.CENTER, false, false));
  }

  private Button button(String text, Runnable action) {
    Button button = new Button(shell, SWT.PUSH);
    button.setText(text);
    button.addListener(SWT.Selection, e -> action.run());
    return button;
  }

  private static <C extends Control> C fill(C control) {
    PropsUi.setLook(control);
    control.setLayoutData(new GridData(SWT.FILL, SWT.CENTER, true, false));
    return control;
  }

  private static GridData wide(int height) {
    GridData data = new GridData(SWT.FILL, SWT.FILL, true, true, 2, 1);
    data.widthHint = 760;
    data.heightHint = height;
    return data;
  }

  private static void tidy(TableView table) {
    table.removeEmptyRows();
    table.setRowNums();
    table.optWidth(true);
  }

  private static String[] cells(String... values) {
    return Arrays.stream(values).map(value -> Const.NVL(value, "")).toArray(String[]::new);
  }
}
